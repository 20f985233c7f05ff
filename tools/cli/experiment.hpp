#pragma once

#include "coordinator/experiment/plan.hpp"
#include "tools/cli/arguments.hpp"

// The part of `aggsim run` that makes many runs.
namespace aggsim::cli {

std::vector<Option> experiment_options();
Option replication_option();
bool asks_for_experiment(const Arguments& arguments);
// `design` is the table of --scenarios, if there is one.
coordinator::Plan plan_of(const Arguments& arguments, coordinator::Design design);

// Gives the exit status.
int run_experiment(const Arguments& arguments, const coordinator::RunOptions& options, std::size_t jobs);

}  // namespace aggsim::cli
