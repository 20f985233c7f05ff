#include <fmt/format.h>

#include "coordinator/binding/set_up.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_hosts = 4096;

// Finds each executable once, however many aggregates name it.
class HostSpecMaker {
 public:
  HostSpecMaker(const Model& checked, const HostSet& hosts, WaitPolicy allowed, Mistakes& found)
      : model(checked),
        launcher(hosts.launcher()),
        programs(hosts.context().programs),
        waiting(found.empty() ? allowed : WaitPolicy::none),
        mistakes(found) {}

  // How the host starts. Empty if it is not waited for.
  std::optional<Start> start_of(const HostPlan& plan) const {
    const AggregateSpec& first = model.aggregates[plan.aggregates.front()];
    if (first.attach)
      return waiting == WaitPolicy::queued_and_attached ? std::optional(Start::attached) : std::nullopt;
    if (!launcher.is_remote(first.machine)) return Start::here;
    if (waiting != WaitPolicy::none || !launcher.must_queue()) return Start::remote;
    // A standard type that might run anywhere can have its parameters checked here.
    return first.command.empty() && first.machine.empty() ? std::optional(Start::here) : std::nullopt;
  }

  // Empty if its command is a mistake.
  std::optional<HostSpec> of(const HostPlan& plan, Start start) {
    const AggregateSpec& first = model.aggregates[plan.aggregates.front()];
    HostSpec spec{plan.name, first.command, model.file->folder, start, "", first.environment};
    if (start == Start::attached) return spec;
    if (spec.command.empty()) spec.command = {standard_host};
    if (start == Start::remote) {
      spec.machine = first.machine;
      return spec;
    }
    try {
      std::string& path = paths[spec.command[0]];
      if (path.empty()) path = find_executable(spec.command[0], programs);
      spec.command[0] = path;
      return spec;
    } catch (const Error& error) {
      for (const std::uint32_t index : plan.aggregates) {
        const AggregateSpec& aggregate = model.aggregates[index];
        mistakes.add({aggregate.place.file, aggregate.command_line}, error.what());
      }
      return std::nullopt;
    }
  }

 private:
  const Model& model;
  Launcher& launcher;
  const std::string& programs;
  WaitPolicy waiting;
  Mistakes& mistakes;
  std::map<std::string, std::string> paths;
};

void launch_planned(const Model& model, const std::vector<HostPlan>& plans, WaitPolicy waiting,
                    HostSet& host_set, Deployment& deployment, Mistakes& mistakes) {
  HostSpecMaker finder(model, host_set, waiting, mistakes);
  std::vector<HostSpec> specs;
  deployment.hosts.clear();
  if (plans.size() > most_hosts) {
    mistakes.add({model.file},
                 fmt::format("the model needs {} processes, and the limit is {}; put aggregates "
                             "together with --group all, or with the key \"group\"",
                             plans.size(), most_hosts));
  } else {
    for (const HostPlan& plan : plans) {
      const std::optional<Start> start = finder.start_of(plan);
      deployment.has_skipped_hosts = deployment.has_skipped_hosts || !start;
      std::optional<HostSpec> spec = start ? finder.of(plan, *start) : std::nullopt;
      if (!spec) continue;
      specs.push_back(std::move(*spec));
      deployment.hosts.push_back({plan});
    }
  }
  host_set.launch(specs);
}

}  // namespace

void start_hosts(const Model& model, Grouping grouping, WaitPolicy waiting, HostSet& host_set,
                 Deployment& deployment, Mistakes& mistakes) {
  launch_planned(model, place_aggregates(model, grouping, mistakes), waiting, host_set, deployment, mistakes);
  std::vector<HostPlan> plans;
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    const HostPlan& plan = deployment.hosts[host].plan;
    if (plan.aggregates.size() == 1 || host_set.can(host, v1::GROUPS)) {
      plans.push_back(plan);
      continue;
    }
    if (!plan.optional) {
      const std::vector<std::string>& command = host_set.spec(host).command;
      mistakes.add(
          model.aggregates[plan.aggregates.front()].place,
          fmt::format("{} needs one process for {} aggregates, but {} serves only one; take them out of it",
                      plan.name, plan.aggregates.size(),
                      command.empty() ? "the attached host" : quote(command.front())));
    }
    for (const std::uint32_t index : plan.aggregates)
      plans.push_back({model.aggregates[index].name, {index}});
  }
  if (plans.size() != deployment.hosts.size())
    launch_planned(model, plans, waiting, host_set, deployment, mistakes);
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    deployment.hosts[host].routes_links = host_set.can(host, v1::GROUPS);
    deployment.hosts[host].converts_arrays = host_set.can(host, v1::ARRAY_UNITS);
    deployment.hosts[host].can_stop = host_set.can(host, v1::STOP_LINKS);
  }
}

}  // namespace aggsim::coordinator
