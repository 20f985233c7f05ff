#pragma once

#include "coordinator/results/result.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/links.hpp"

namespace aggsim::coordinator {

// The part of an aggregate's result that its host gives. Throws Error for one that no correct host gives.
AggregateResult read_findings(const v1::Results::Aggregate& message);

// Ends the run at `result.end` in each host that is not `busy`, and adds what they found, with the warnings
// that follow from it. Gives false if some host did not answer. `failed` is a host that is already lost. If
// another fails now, the rest are still heard, and then its HostFault is thrown.
bool gather_results(const Model& model, const Cast& cast, const Links& links, const std::vector<bool>& busy,
                    Fleet& fleet, RunResult& result, std::optional<HostId> failed = {});

}  // namespace aggsim::coordinator
