#pragma once

#include "coordinator/binding/links.hpp"
#include "coordinator/hosts/host_set.hpp"
#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

// The part of an aggregate's result that its host gives. Throws Error for one that no correct host gives.
AggregateResult read_aggregate_result(const v1::Results::Aggregate& message);

// Ends the run at `result.end` in each host that is not `busy`, and adds what they found, with the warnings
// that follow from it. Gives false if some host did not answer. `failed` is a host that is already lost. If
// another fails now, the rest are still heard, and then its HostFault is thrown.
bool collect_results(const Model& model, const Deployment& deployment, const Links& links,
                     const std::vector<bool>& busy, HostSet& host_set, RunResult& result,
                     std::optional<HostId> failed = {});

// Adds to `result` the statistics and warnings that the aggregates have at `result.end`, and changes nothing
// in them. All up to that time has been served. Gives the names of the hosts that cannot say. Throws
// HostFault or Interrupted.
std::vector<std::string> collect_snapshot(const Model& model, const Deployment& deployment, HostSet& host_set,
                                          RunResult& result);

}  // namespace aggsim::coordinator
