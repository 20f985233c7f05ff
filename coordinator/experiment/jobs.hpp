#pragma once

#include "coordinator/experiment/plan.hpp"
#include "coordinator/experiment/saved_runs.hpp"
#include "coordinator/run/session.hpp"

namespace aggsim::coordinator {

// Makes the runs of an experiment, a job to a thread, and fills in `result`, which has its scenarios.
// The first job uses `session`, and each other one its own. With `saved`, runs that it has are not made
// again, and new ones are added to it. Throws Error if that fails. If an input changes, the experiment ends
// there.
void run_jobs(const Plan& plan, Session& session, const LaunchOptions& launch, InputFiles& inputs,
              SavedRuns* saved, ExperimentResult& result);

}  // namespace aggsim::coordinator
