#pragma once

#include "coordinator/results/result.hpp"
#include "coordinator/simulation/wait_graph.hpp"

namespace aggsim::coordinator {

// "2 of staff (doctor)".
std::string units_name(const std::string& aggregate, const v1::Whereabouts::Resource& resource,
                       std::uint64_t count);
// What those in one of an aggregate's queues wait for.
std::string describe_wait(const std::string& aggregate, const PortSet& ports, const v1::Whereabouts& here,
                          const v1::Whereabouts::Queue& queue);

// Finds the run's deadlock, and puts warnings first among the result's: of that, of entities that were left
// waiting, and of units that were never released.
void examine_entities(const Model& model, const Deployment& deployment, const Links& links,
                      const AllWhereabouts& all, RunResult& result);

}  // namespace aggsim::coordinator
