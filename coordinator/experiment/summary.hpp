#pragma once

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// The table that `aggsim run` prints for people. Warnings and the causes of failures are not in it.
std::string summarise(const ExperimentResult& result);

// Why the first few failed replications did, and how to repeat each; empty if none failed.
std::string describe_failures(const ExperimentResult& result);

}  // namespace aggsim::coordinator
