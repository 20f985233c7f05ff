#pragma once

#include "coordinator/model/placement.hpp"

namespace aggsim::coordinator {

// For each host, the region within which --group may join it to others, if there is one.
using Regions = std::vector<std::optional<std::uint32_t>>;

// For each host, a number that it has in common with those that are to be one process with it.
// A link that lies on no loop of `hosts` comes to lie on no loop of processes, and the same holds among the
// links without delay. That gives way only where it would take more than `most_hosts` processes.
std::vector<std::uint32_t> choose_processes(const Model& model, const std::vector<HostPlan>& hosts,
                                            const Regions& regions);

}  // namespace aggsim::coordinator
