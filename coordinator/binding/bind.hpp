#pragma once

#include "coordinator/binding/links.hpp"
#include "coordinator/binding/set_up.hpp"

namespace aggsim::coordinator {

// A model whose aggregates are set up in their hosts, and whose links are matched to their ports.
struct Binding {
  Deployment deployment;
  Links links;
};

// Starts the model's hosts, or keeps those that `host_set` has, and sets the aggregates up. It adds what is
// wrong to `mistakes`. Throws HostFault or Interrupted, and `binding` then has what was known.
void launch_and_bind(const Model& model, const RunOptions& options, WaitPolicy waiting, HostSet& host_set,
                     Binding& binding, Mistakes& mistakes);

// After a Setup, retires the hosts that cannot take another.
void retire_single_use_hosts(HostSet& host_set);

}  // namespace aggsim::coordinator
