#pragma once

#include "coordinator/experiment/identity.hpp"
#include "coordinator/results/result.hpp"

// Between plain values and the messages of saved.proto. Each `decode` throws Error for other bytes.
namespace aggsim::coordinator {

std::string encode(const Identity& identity);
Identity decode_identity(const std::string& bytes);

std::string encode(const RunResult& run);
RunResult decode_run(const std::string& bytes, const Model& model, std::uint64_t replication);

// Where in the file of saved records one run's rows of one record are.
using Chunks = std::vector<std::uint64_t>;

// RunResult::records and RunResult::recorded. There are chunks for each record, or none.
std::string encode_records(const RunResult& run, const std::vector<Chunks>& chunks);
std::vector<Chunks> decode_records(const std::string& bytes, RunResult& run);

}  // namespace aggsim::coordinator
