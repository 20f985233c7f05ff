#pragma once

#include "coordinator/results/trace.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/links.hpp"

namespace aggsim::coordinator {

struct Connected {
  Wiring wiring;
  std::vector<TracedOutput> traced;  // For each of the wiring's outputs, if there is a trace or a record.
  std::vector<std::vector<std::uint32_t>> recorded;  // For each source of each record, an index into those.
};

// Shares the links out between the hosts and the coordinator, and sends each host its Connect.
Connected connect_hosts(const Model& model, const Cast& cast, const Links& links, bool tracing,
                        bool recording, Fleet& fleet);

}  // namespace aggsim::coordinator
