#pragma once

#include "coordinator/experiment/input_files.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/simulation/simulation.hpp"

namespace aggsim::coordinator {

// Why an experiment cannot begin. Its text has a line for each mistake.
struct WrongScenarios : Error {
  using Error::Error;
};

// With their values and labels, and no models yet. Each row of the design is crossed with the sweeps.
std::vector<ScenarioResult> list_scenarios(const Plan& plan);
// `varied` is what varied_parameters gives.
void load_scenario(const Plan& plan, const std::vector<Sweep>& varied, ScenarioResult& scenario,
                   Mistakes& mistakes);
// Splits each precision's name into a statistic and a figure of that run. Throws Error if it has none.
void resolve_precisions(Plan& plan, const RunResult& run);

// Loads the model of each scenario, has its hosts check it, and finds the figure that each of the
// plan's precisions means. Adds the files that they name to `inputs`. Throws WrongScenarios, and
// what Simulation::dry_run does.
std::vector<ScenarioResult> prepare_scenarios(Plan& plan, Simulation& simulation, InputFiles& inputs);

}  // namespace aggsim::coordinator
