#pragma once

#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

// The tables that `aggsim run` prints for people. Warnings are not among them.
std::string summarise(const RunResult& result);

// The aggregates in the order of the model file.
std::vector<const AggregateResult*> in_reading_order(const RunResult& result);

}  // namespace aggsim::coordinator
