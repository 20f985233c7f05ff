#pragma once

#include "coordinator/run/run_options.hpp"
#include "tools/cli/arguments.hpp"

// The part of `aggsim run` that makes many runs.
namespace aggsim::cli {

std::vector<Option> experiment_options();
bool asks_for_experiment(const Arguments& arguments);

// Gives the exit status.
int run_experiment(const Arguments& arguments, const coordinator::RunOptions& options, std::size_t jobs);

}  // namespace aggsim::cli
