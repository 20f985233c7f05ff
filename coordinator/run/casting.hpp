#pragma once

#include "coordinator/run/cast.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/run_options.hpp"

namespace aggsim::coordinator {

// Which of the hosts that may take any time to come are waited for.
enum class Patience { none, queued, queued_and_attached };

// Places the model's aggregates, and has the fleet serve exactly `cast.hosts`. A host whose command is a
// mistake is left out, as is one that is not waited for. A model with mistakes waits for none.
// Throws HostFault or Interrupted, as does the next.
void start_hosts(const Model& model, Grouping grouping, Patience patience, Fleet& fleet, Cast& cast,
                 Mistakes& mistakes);

// Exchanges Setup for Ready, and fills in the rest of `cast`.
void set_up_aggregates(const Model& model, const RunOptions& options, Fleet& fleet, Cast& cast,
                       Mistakes& mistakes);

}  // namespace aggsim::coordinator
