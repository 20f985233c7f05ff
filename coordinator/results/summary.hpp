#pragma once

#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

// The tables that `aggsim run` prints for people. Warnings are not among them.
std::string summarise(const RunResult& result, const std::string& on_goal = "");

// The aggregates in the order of the model file.
std::vector<const AggregateResult*> in_reading_order(const RunResult& result);

// Calls `visit(name, figures)` for each output, and for each statistic in that order.
template <class Visit>
void each_statistic(const RunResult& run, const Visit& visit) {
  for (const NamedFigures& output : run.outputs) visit(output.name, output.figures);
  for (const AggregateResult* aggregate : in_reading_order(run)) {
    for (const NamedFigures& statistic : aggregate->statistics)
      visit(aggregate->name + "." + statistic.name, statistic.figures);
  }
}

}  // namespace aggsim::coordinator
