#pragma once

#include "coordinator/experiment/folder.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/simulation/simulation.hpp"

namespace aggsim::coordinator {

// Makes the runs of an experiment, a job to a thread, and fills in `result`, which has its scenarios.
// The first job uses `simulation`, and each other one its own. With a folder, runs that it has are not made
// again, and new ones are added to it. Throws Error if that fails. If an input changes, the experiment ends
// there.
void run_jobs(const Plan& plan, Simulation& simulation, InputFiles& inputs, Folder* folder,
              ExperimentResult& result);

// Fills in `result` from the folder's saved runs alone. Those that are not there count as the failures that
// each scenario of `result` has on entry, or else as never made.
void replay_jobs(const Plan& plan, const EngineContext& context, Folder& folder, ExperimentResult& result);

}  // namespace aggsim::coordinator
