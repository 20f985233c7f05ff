#pragma once

#include <functional>

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// The table that `aggsim run` prints for people. Warnings and the causes of failures are not in it.
std::string summarise(const ExperimentResult& result);

// Gives further lines about a failure, each beginning with a line break.
using FailureAdvice = std::function<std::string(const ScenarioResult&, const FailedReplication&)>;

// Why the first few failed replications did, and how to repeat each; empty if none failed.
std::string describe_failures(const ExperimentResult& result, const FailureAdvice& advise);

}  // namespace aggsim::coordinator
