#pragma once

#include "coordinator/experiment/input_files.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/run/session.hpp"

namespace aggsim::coordinator {

// Why an experiment cannot begin. Its text has a line for each mistake.
struct WrongScenarios : Error {
  using Error::Error;
};

// Loads the model of each point of the grid, has its hosts check it, and finds the figure that each of the
// plan's precisions means. Adds the files that they name to `inputs`. Throws WrongScenarios, and
// what Session::check does.
std::vector<ScenarioResult> prepare_scenarios(Plan& plan, Session& session, InputFiles& inputs);

}  // namespace aggsim::coordinator
