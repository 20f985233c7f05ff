#pragma once

#include "coordinator/binding/deployment.hpp"
#include "coordinator/binding/run_options.hpp"
#include "coordinator/hosts/host_set.hpp"

namespace aggsim::coordinator {

// Which of the hosts that may take any time to come are waited for.
enum class WaitPolicy { none, queued, queued_and_attached };

// Places the model's aggregates, and has the host_set serve exactly `deployment.hosts`. A host whose command
// is a mistake is left out, as is one that is not waited for. A model with mistakes waits for none. Throws
// HostFault or Interrupted, as does the next.
void start_hosts(const Model& model, const RunOptions& options, WaitPolicy waiting, HostSet& host_set,
                 Deployment& deployment, Mistakes& mistakes);

// Exchanges Setup for Ready, and fills in the rest of `deployment`.
void set_up_aggregates(const Model& model, const RunOptions& options, HostSet& host_set,
                       Deployment& deployment, Mistakes& mistakes);

}  // namespace aggsim::coordinator
