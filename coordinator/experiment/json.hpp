#pragma once

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// What `--json` prints. Nothing in it depends on machine time, on jobs or on resuming.
std::string to_json(const ExperimentResult& result);

// The text of results.json: what `--json` prints, and what it takes to repeat the run.
std::string results_file(const ExperimentResult& result);
std::string results_file(const RunResult& run, const Model& model, const std::string& command);

}  // namespace aggsim::coordinator
