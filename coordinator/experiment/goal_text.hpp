#pragma once

#include "coordinator/experiment/estimates.hpp"

// The answer to a model's goal, in the sentences that the summary and the report both lead with.
namespace aggsim::coordinator {

struct GoalText {
  std::string headline;  // Empty if there is no goal.
  std::string certainty;
  std::vector<std::string> others;  // Its rivals, and then those that are better but ruled out.
};

GoalText describe_goal(const ExperimentResult& result);

// What one run shows of it; empty if there is no goal, or the run did not end well.
std::string describe_goal(const Model& model, const RunResult& run);

}  // namespace aggsim::coordinator
