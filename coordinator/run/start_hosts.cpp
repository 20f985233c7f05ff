#include <fmt/format.h>

#include "coordinator/run/casting.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_hosts = 4096;

// Finds each executable once, however many aggregates name it.
class Specs {
 public:
  Specs(const Model& checked, Mistakes& found) : model(checked), mistakes(found) {}

  // Empty if its command is a mistake.
  std::optional<HostSpec> of(const HostPlan& plan) {
    const AggregateSpec& first = model.aggregates[plan.aggregates.front()];
    HostSpec spec{plan.name, first.command, model.file->folder, first.machine, first.attach};
    if (spec.command.empty()) spec.command = {standard_host};
    try {
      if (spec.attach || !spec.machine.empty())
        throw Error("this build starts hosts on its own machine only");
      std::string& path = paths[spec.command[0]];
      if (path.empty()) path = find_executable(spec.command[0]);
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
  Mistakes& mistakes;
  std::map<std::string, std::string> paths;
};

void muster(const Model& model, const std::vector<HostPlan>& plans, Fleet& fleet, Cast& cast,
            Mistakes& mistakes) {
  Specs finder(model, mistakes);
  std::vector<HostSpec> specs;
  cast.hosts.clear();
  if (plans.size() > most_hosts) {
    mistakes.add({model.file},
                 fmt::format("the model needs {} processes, and the limit is {}; put aggregates "
                             "together with --group all, or with the key \"group\"",
                             plans.size(), most_hosts));
  } else {
    for (const HostPlan& plan : plans) {
      std::optional<HostSpec> spec = finder.of(plan);
      if (!spec) continue;
      specs.push_back(std::move(*spec));
      cast.hosts.push_back({plan});
    }
  }
  fleet.muster(specs);
}

}  // namespace

void start_hosts(const Model& model, Grouping grouping, Fleet& fleet, Cast& cast, Mistakes& mistakes) {
  muster(model, place_aggregates(model, grouping, mistakes), fleet, cast, mistakes);
  std::vector<HostPlan> plans;
  for (HostId host = 0; host < cast.hosts.size(); ++host) {
    const HostPlan& plan = cast.hosts[host].plan;
    if (plan.aggregates.size() == 1 || fleet.can(host, v1::GROUPS)) {
      plans.push_back(plan);
      continue;
    }
    if (!plan.optional) {
      mistakes.add(
          model.aggregates[plan.aggregates.front()].place,
          fmt::format("{} needs one process for {} aggregates, but {} serves only one; take them out of it",
                      plan.name, plan.aggregates.size(), quote(fleet.spec(host).command.front())));
    }
    for (const std::uint32_t index : plan.aggregates)
      plans.push_back({model.aggregates[index].name, {index}});
  }
  if (plans.size() != cast.hosts.size()) muster(model, plans, fleet, cast, mistakes);
  for (HostId host = 0; host < cast.hosts.size(); ++host) {
    cast.hosts[host].routes_links = fleet.can(host, v1::GROUPS);
    cast.hosts[host].can_stop = fleet.can(host, v1::STOP_LINKS);
  }
}

}  // namespace aggsim::coordinator
