#pragma once

#include "coordinator/results/json_writer.hpp"
#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

inline constexpr unsigned results_format = 1;

// The members of the object that `--json` prints, so that a caller can add its own.
void write_members(const RunResult& result, JsonWriter& json);

std::string to_json(const RunResult& result);

}  // namespace aggsim::coordinator
