#include "coordinator/model/placement.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <map>
#include <set>

#include "coordinator/model/joining.hpp"
#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

std::string describe_launch(const AggregateSpec& aggregate, const AggregateSpec& other) {
  if (aggregate.attach) return "is attached";
  std::vector<std::string> variables;
  std::ranges::set_difference(aggregate.environment, other.environment, std::back_inserter(variables));
  // Not their values, which may be secret.
  for (std::string& variable : variables) variable.erase(variable.find('='));
  return fmt::format("{} on {}{}",
                     aggregate.command.empty()
                         ? "is a standard type"
                         : "runs " + quote(fmt::format("{}", fmt::join(aggregate.command, " "))),
                     aggregate.machine.empty() ? "this machine" : quote(aggregate.machine),
                     variables.empty() ? "" : " with its own `env` for " + list_names(variables));
}

// What a user could do to let two programs share a process, if it is not plain from their description.
const char* advise_on_sharing(const Program& one, const Program& other) {
  if (one.attached || other.attached || one.machine != other.machine || one.environment != other.environment)
    return "";
  if (one.is_standard() || other.is_standard())
    return ", or have that command serve the standard types of this release too (serve_with_standard_types)";
  if (!one.is_interpreter && !other.is_interpreter) return "";
  return ". Python scripts share a process only under one interpreter, and only if they call serve and "
         "leave the working folder and the environment as they are";
}

// Empty for none. A captured aggregate leaves its written group for one that only its solver can share.
std::string group_of(const Model& model, const AggregateSpec& aggregate, const Program& program) {
  if (!program.captured) return aggregate.group;
  return "of solver " + (aggregate.solver ? model.aggregates[*aggregate.solver] : aggregate).name;
}

std::vector<HostPlan> place_as_written(const Model& model, const ProgramOf& program_of, Mistakes& mistakes) {
  struct Group {
    std::size_t host;
    const AggregateSpec* leader;  // The member whose program the host runs.
  };
  std::vector<HostPlan> hosts;
  std::map<std::string, Group> groups;
  std::set<std::pair<const SourceFile*, int>> reported;
  for (std::uint32_t index = 0; index < model.aggregates.size(); ++index) {
    const AggregateSpec& aggregate = model.aggregates[index];
    if (aggregate.broken) continue;
    Program program = program_of(aggregate);
    const std::string group = group_of(model, aggregate, program);
    if (!group.empty() && !groups.emplace(group, Group{hosts.size(), &aggregate}).second) {
      auto& [place, leader] = groups[group];
      HostPlan& host = hosts[place];
      if (may_share(host.program, program)) {
        host.name = "group " + group;
        host.aggregates.push_back(index);
        if (host.program.is_standard() && !program.is_standard()) {
          host.program = std::move(program);
          leader = &aggregate;
        }
        continue;
      }
      if (reported.emplace(aggregate.place.file.get(), aggregate.place.line).second) {
        mistakes.add(
            aggregate.place,
            fmt::format("group {} is one process, but {} {} and {} {}; put them in different groups{}",
                        quote(aggregate.group), quote(aggregate.name), describe_launch(aggregate, *leader),
                        quote(leader->name), describe_launch(*leader, aggregate),
                        advise_on_sharing(host.program, program)));
      }
    }
    hosts.push_back({.name = aggregate.name, .aggregates = {index}, .program = std::move(program)});
  }
  return hosts;
}

// A region is a loop without delay, and every way that leaves it and comes back: left outside, such a way
// would be a loop of hosts. A stop link bounds every horizon, so it counts as a link to every host.
Regions regions_of_loops(const Model& model, const std::vector<HostPlan>& hosts) {
  const std::vector<std::optional<std::uint32_t>> host_of = hosts_of_aggregates(model, hosts);
  const auto run = static_cast<std::uint32_t>(hosts.size());
  Digraph instant(hosts.size() + 1);
  Digraph all(hosts.size() + 1);
  for (std::uint32_t host = 0; host < run; ++host) instant[run].push_back(host);
  for (const LinkSpec& link : model.links) {
    const std::optional<std::uint32_t> from = host_of[link.from.aggregate];
    const std::optional<std::uint32_t> to = link.to ? host_of[link.to->aggregate] : run;
    if (!from || !to) continue;
    if (link.delay == Duration()) instant[*from].push_back(*to);
    if (link.to) all[*from].push_back(*to);
  }

  const std::vector<std::uint32_t> loop_of = strong_components(instant);
  std::vector<std::uint32_t> loop_size(instant.size());
  for (std::uint32_t host = 0; host < run; ++host) {
    ++loop_size[loop_of[host]];
    all[host].push_back(loop_of[host]);
    all[loop_of[host]].push_back(host);
  }
  const std::vector<std::uint32_t> region_of = strong_components(all);
  std::vector<bool> has_loop(all.size());
  for (std::uint32_t host = 0; host < run; ++host) {
    if (loop_size[loop_of[host]] > 1) has_loop[region_of[host]] = true;
  }
  Regions regions(hosts.size());
  for (std::uint32_t host = 0; host < run; ++host) {
    if (has_loop[region_of[host]]) regions[host] = region_of[host];
  }
  return regions;
}

std::vector<HostPlan> join(const Model& model, std::vector<HostPlan> written, const Regions& regions) {
  std::vector<HostPlan> hosts;
  const std::vector<std::uint32_t> process_of = choose_processes(model, written, regions);
  std::map<std::uint32_t, std::size_t> joined;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const std::size_t target = joined.try_emplace(process_of[at], hosts.size()).first->second;
    if (target == hosts.size()) {
      hosts.push_back(std::move(written[at]));
    } else {
      HostPlan& host = hosts[target];
      host.aggregates.insert(host.aggregates.end(), written[at].aggregates.begin(),
                             written[at].aggregates.end());
      host.optional = true;
      if (host.program.is_standard()) host.program = std::move(written[at].program);
    }
  }
  for (HostPlan& host : hosts) {
    if (!host.optional) continue;
    std::ranges::sort(host.aggregates);
    // No aggregate's name has a "+", and a written group's has a space before any.
    host.name =
        fmt::format("{}+{} more", model.aggregates[host.aggregates.front()].name, host.aggregates.size() - 1);
  }
  return hosts;
}

}  // namespace

ProgramOf with_captured(const Model& model, const std::vector<std::uint32_t>& captured,
                        ProgramOf program_of) {
  if (captured.empty()) return program_of;
  const auto leader_of = [&model](const AggregateSpec& aggregate) {
    return aggregate.solver ? &model.aggregates[*aggregate.solver] : &aggregate;
  };
  std::set<const AggregateSpec*> leaders;
  for (const std::uint32_t index : captured) leaders.insert(leader_of(model.aggregates[index]));
  return [leader_of, leaders, unmarked = std::move(program_of)](const AggregateSpec& aggregate) {
    Program program = unmarked(aggregate);
    program.captured = leaders.contains(leader_of(aggregate));
    return program;
  };
}

std::vector<std::optional<std::uint32_t>> hosts_of_aggregates(const Model& model,
                                                              const std::vector<HostPlan>& hosts) {
  std::vector<std::optional<std::uint32_t>> host_of(model.aggregates.size());
  for (std::uint32_t host = 0; host < hosts.size(); ++host) {
    for (const std::uint32_t aggregate : hosts[host].aggregates) host_of[aggregate] = host;
  }
  return host_of;
}

std::vector<HostPlan> place_aggregates(const Model& model, Grouping grouping, Mistakes& mistakes,
                                       const ProgramOf& program_of) {
  std::vector<HostPlan> written = place_as_written(model, program_of, mistakes);
  if (grouping == Grouping::as_written) return written;
  const Regions regions =
      grouping == Grouping::all ? Regions(written.size(), 0) : regions_of_loops(model, written);
  return join(model, std::move(written), regions);
}

std::optional<Grouping> grouping_named(std::string_view word) {
  if (lower(word) == "all") return Grouping::all;
  if (lower(word) == "auto") return Grouping::automatic;
  return std::nullopt;
}

}  // namespace aggsim::coordinator
