#pragma once

#include "coordinator/experiment/identity.hpp"
#include "coordinator/results/result.hpp"

// Between plain values and the messages of saved.proto. Each `decode` throws Error for other bytes.
namespace aggsim::coordinator {

std::string encode(const Identity& identity);
Identity decode_identity(const std::string& bytes);

std::string encode(const RunResult& run);
RunResult decode_run(const std::string& bytes, const Model& model, std::uint64_t replication);

}  // namespace aggsim::coordinator
