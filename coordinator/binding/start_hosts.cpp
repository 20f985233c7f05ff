#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "coordinator/binding/programs.hpp"
#include "coordinator/binding/set_up.hpp"
#include "coordinator/launch/python.hpp"

namespace aggsim::coordinator {
namespace {

// Finds each executable once, however many aggregates name it.
class HostSpecMaker {
 public:
  HostSpecMaker(const Model& checked, const HostSet& hosts, WaitPolicy allowed, Mistakes& found)
      : model(checked),
        launcher(hosts.launcher()),
        programs(hosts.context().programs),
        embedded(hosts.embedded_types()),
        waiting(allowed),
        mistakes(found) {}

  // How the host starts. Empty if it is not waited for.
  std::optional<Start> start_of(const HostPlan& plan) const {
    const Program& program = plan.program;
    if (program.attached)
      return waiting == WaitPolicy::queued_and_attached ? std::optional(Start::attached) : std::nullopt;
    if (!launcher.is_remote(program.machine)) return can_be_embedded(plan) ? Start::embedded : Start::here;
    if (waiting != WaitPolicy::none || !launcher.must_queue()) return Start::remote;
    // A standard type that might run anywhere can have its parameters checked here.
    return program.is_standard() && program.machine.empty() ? std::optional(Start::here) : std::nullopt;
  }

  // Empty if its command is a mistake.
  std::optional<HostSpec> of(const HostPlan& plan, Start start) {
    HostSpec spec{plan.name, {}, model.file->folder, start, "", plan.program.environment};
    if (start == Start::attached || start == Start::embedded) return spec;
    const HostCommands commands = commands_of(model, plan);
    spec.command = command_for(commands);
    // There the standard types seek their example files.
    if (!commands.empty() && plan.aggregates.size() > 1)
      spec.environment.push_back("AGGSIM_TREE=" + std::filesystem::path(programs).parent_path().string());
    if (start == Start::remote) spec.machine = plan.program.machine;
    if (start == Start::remote || commands.size() > 1) return spec;
    try {
      std::string& path = paths[spec.command[0]];
      if (path.empty()) path = find_executable(spec.command[0], programs);
      spec.command[0] = path;
      return spec;
    } catch (const Error& error) {
      for (const std::uint32_t index : plan.aggregates) {
        const AggregateSpec& aggregate = model.aggregates[index];
        if (commands.empty() || !aggregate.command.empty())
          mistakes.add({aggregate.place.file, aggregate.command_line}, error.what());
      }
      return std::nullopt;
    }
  }

 private:
  bool can_be_embedded(const HostPlan& plan) const {
    return std::ranges::all_of(plan.aggregates, [&](std::uint32_t index) {
      const AggregateSpec& aggregate = model.aggregates[index];
      return aggregate.command.empty() && embedded.names.contains(aggregate.type);
    });
  }

  std::vector<std::string> command_for(const HostCommands& commands) const {
    if (commands.empty()) return {standard_host};
    if (commands.size() == 1) return commands.front()->command;
    std::vector<Command> scripts;
    for (const AggregateSpec* script : commands)
      scripts.push_back({script->command, "", script->environment});
    return command_for_scripts(scripts, programs);
  }

  const Model& model;
  Launcher& launcher;
  const std::string& programs;
  const EmbeddedTypes& embedded;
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

bool learn_from_hellos(const Model& model, HostSet& host_set, const Deployment& deployment) {
  bool is_new = false;
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    is_new |= learn_from(host_set.hello(host), commands_of(model, deployment.hosts[host].plan),
                         host_set.known_commands());
  }
  return is_new;
}

// Places the aggregates by what is known of their programs, and again whenever their Hellos say more. Hosts
// whose part stays the same are kept. Only the mistakes of the last placement count.
void launch_until_settled(const Model& model, const RunOptions& options, WaitPolicy& waiting,
                          HostSet& host_set, Deployment& deployment, Mistakes& mistakes) {
  const ProgramOf program_of =
      with_captured(model, options.captured, programs_from(host_set.known_commands()));
  const Mistakes earlier = mistakes;
  std::vector<HostPlan> plans = place_aggregates(model, options.grouping, mistakes, program_of);
  if (!mistakes.empty()) waiting = WaitPolicy::none;
  launch_planned(model, plans, waiting, host_set, deployment, mistakes);
  while (learn_from_hellos(model, host_set, deployment)) {
    Mistakes found = earlier;
    plans = place_aggregates(model, options.grouping, found, program_of);
    launch_planned(model, plans, waiting, host_set, deployment, found);
    mistakes = std::move(found);
  }
}

// Gives the plans with each written group whose host serves only one aggregate taken apart, as a mistake.
std::vector<HostPlan> without_impossible_groups(const Model& model, const HostSet& host_set,
                                                const Deployment& deployment, Mistakes& mistakes) {
  std::vector<HostPlan> plans;
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    const HostPlan& plan = deployment.hosts[host].plan;
    if (plan.aggregates.size() == 1 || host_set.can(host, v1::GROUPS)) {
      plans.push_back(plan);
      continue;
    }
    const std::vector<std::string>& command = host_set.spec(host).command;
    mistakes.add(
        model.aggregates[plan.aggregates.front()].place,
        fmt::format("{} needs one process for {} aggregates, but {} serves only one; take them out of it",
                    plan.name, plan.aggregates.size(),
                    command.empty() ? "the attached host" : quote(command.front())));
    for (const std::uint32_t index : plan.aggregates)
      plans.push_back({.name = model.aggregates[index].name, .aggregates = {index}, .program = plan.program});
  }
  return plans;
}

}  // namespace

void start_hosts(const Model& model, const RunOptions& options, WaitPolicy waiting, HostSet& host_set,
                 Deployment& deployment, Mistakes& mistakes) {
  launch_until_settled(model, options, waiting, host_set, deployment, mistakes);
  const std::vector<HostPlan> plans = without_impossible_groups(model, host_set, deployment, mistakes);
  if (plans.size() != deployment.hosts.size())
    launch_planned(model, plans, WaitPolicy::none, host_set, deployment, mistakes);
  for (HostId host = 0; host < deployment.hosts.size(); ++host) {
    deployment.hosts[host].routes_links = host_set.can(host, v1::GROUPS);
    deployment.hosts[host].converts_arrays = host_set.can(host, v1::ARRAY_UNITS);
    deployment.hosts[host].can_stop = host_set.can(host, v1::STOP_LINKS);
  }
}

}  // namespace aggsim::coordinator
