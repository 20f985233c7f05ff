#include "coordinator/binding/bind.hpp"

#include <algorithm>

#include "coordinator/binding/link_rules.hpp"

namespace aggsim::coordinator {

void launch_and_bind(const Model& model, const RunOptions& options, WaitPolicy waiting, HostSet& host_set,
                     Binding& binding, Mistakes& mistakes) {
  const auto bind_hosts = [&](WaitPolicy policy) {
    binding = {};
    start_hosts(model, options, policy, host_set, binding.deployment, mistakes);
    if (options.on_hosts) options.on_hosts(binding.deployment, host_set);
    set_up_aggregates(model, options, host_set, binding.deployment, mistakes);
    binding.links = check_links(model, binding.deployment, mistakes);
    check_link_rules(model, binding.deployment, binding.links, mistakes);
  };
  const bool would_wait =
      host_set.launcher().must_queue() || (waiting == WaitPolicy::queued_and_attached &&
                                           std::ranges::any_of(model.aggregates, &AggregateSpec::attach));
  // Mistakes that can be found at once are found before the user waits for a queue or attaches a host.
  if (host_set.size() == 0 && would_wait) {
    bind_hosts(WaitPolicy::none);
    if (!mistakes.empty()) return;
    retire_single_use_hosts(host_set);
  }
  bind_hosts(waiting);
  if (options.on_files) options.on_files(binding.deployment.files, mistakes);
}

void retire_single_use_hosts(HostSet& host_set) {
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (!host_set.can(host, v1::REUSE)) host_set.retire(host);
  }
}

}  // namespace aggsim::coordinator
