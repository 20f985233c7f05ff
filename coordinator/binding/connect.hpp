#pragma once

#include "coordinator/binding/links.hpp"
#include "coordinator/hosts/host_set.hpp"
#include "coordinator/results/trace.hpp"

namespace aggsim::coordinator {

struct Connected {
  Wiring wiring;
  std::vector<TracedOutput>
      traced;  // For each of the wiring's outputs, if there is a trace, a record or a driver.
  std::vector<std::vector<std::uint32_t>> recorded;  // For each source of each record, an index into those.
  std::vector<const Links::Output*>
      sources;  // For each of the wiring's outputs; null unless it feeds the driver.
};

// Shares the links out between the hosts and the coordinator, and sends each host its Connect.
Connected connect_hosts(const Model& model, const Deployment& deployment, const Links& links, bool tracing,
                        bool recording, HostSet& host_set);

}  // namespace aggsim::coordinator
