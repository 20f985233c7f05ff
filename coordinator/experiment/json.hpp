#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/saved_runs.hpp"

namespace aggsim::coordinator {

// What `--json` prints. Nothing in it depends on machine time, on jobs or on resuming.
std::string to_json(const ExperimentResult& result);

// The text of results.json: what `--json` prints, and what it takes to repeat the run.
std::string results_file(const ExperimentResult& result, const InputFiles& inputs, const SavedRuns& saved);
std::string results_file(const RunResult& run, const std::string& command, const InputFiles& inputs,
                         const SavedRuns& saved);

}  // namespace aggsim::coordinator
