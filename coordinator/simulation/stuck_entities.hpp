#pragma once

#include "coordinator/results/result.hpp"
#include "coordinator/simulation/wait_graph.hpp"

namespace aggsim::coordinator {

// Finds the run's deadlock, and puts warnings first among the result's: of that, of entities that were left
// waiting, and of units that were never released.
void examine_entities(const Model& model, const Deployment& deployment, const Links& links,
                      const AllWhereabouts& all, RunResult& result);

}  // namespace aggsim::coordinator
