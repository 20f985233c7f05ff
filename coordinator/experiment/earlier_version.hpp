#pragma once

#include "coordinator/experiment/saved_runs.hpp"
#include "coordinator/simulation/simulation.hpp"

namespace aggsim::coordinator {

// Of each scenario that another version of aggsim saved, makes one replication again. If all agree, the runs
// count as this version's from then on. Otherwise it throws FolderRefused, and has changed nothing. Also
// throws Interrupted and InputChanged.
void confirm_saved_runs(const ExperimentModels& models, RunOptions options, Simulation& simulation,
                        SavedRuns& saved);

}  // namespace aggsim::coordinator
