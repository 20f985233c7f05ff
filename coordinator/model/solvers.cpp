#include "coordinator/model/solvers.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <set>

#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

// A solver is one process, so the groups of its members are one too.
void join_groups(Model& model) {
  Digraph together(model.aggregates.size());
  std::map<std::string, std::uint32_t> first_of_group;
  const auto join = [&](std::uint32_t a, std::uint32_t b) {
    together[a].push_back(b);
    together[b].push_back(a);
  };
  for (std::uint32_t index = 0; index < together.size(); ++index) {
    const AggregateSpec& aggregate = model.aggregates[index];
    if (aggregate.solver) join(index, *aggregate.solver);
    if (!aggregate.group.empty())
      join(index, first_of_group.try_emplace(aggregate.group, index).first->second);
  }
  const std::vector<std::uint32_t> process_of = strong_components(together);
  std::map<std::uint32_t, std::string> names;
  for (const auto& [group, first] : first_of_group) names.try_emplace(process_of[first], group);
  for (const AggregateSpec& aggregate : model.aggregates) {
    if (aggregate.solver)
      names.try_emplace(process_of[*aggregate.solver],
                        "of solver " + model.aggregates[*aggregate.solver].name);
  }
  for (std::uint32_t index = 0; index < together.size(); ++index) {
    if (const auto name = names.find(process_of[index]); name != names.end())
      model.aggregates[index].group = name->second;
  }
}

// Makes the solver's machine and environment include the member's. Gives what prevents that, or nothing.
std::string take_launch_of(const AggregateSpec& member, AggregateSpec& solver) {
  if (member.attach || !member.command.empty())
    return "it is no standard type; link it to the members instead";
  if (solver.machine.empty()) solver.machine = member.machine;
  if (!member.machine.empty() && member.machine != solver.machine)
    return "a solver is one process, and another member runs on " + quote(solver.machine);
  for (const std::string& variable : member.environment) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    const auto place = std::ranges::lower_bound(solver.environment, name);
    if (place == solver.environment.end() || !place->starts_with(name)) {
      solver.environment.insert(place, variable);
    } else if (*place != variable) {
      return "a solver is one process, and another member has its own `env` for " +
             name.substr(0, name.size() - 1);
    }
  }
  return "";
}

// Tells each solver that a signal from another can reach with no delay to wait for it at time 0.
void mark_later_solvers(Model& model) {
  const auto vertex_of = [&](std::uint32_t index) { return model.aggregates[index].solver.value_or(index); };
  Digraph feeds(model.aggregates.size());
  for (const LinkSpec& link : model.links) {
    if (link.to && link.delay == Duration())
      feeds[vertex_of(link.from.aggregate)].push_back(vertex_of(link.to->aggregate));
  }
  // Two of the solvers that reach a vertex are enough, since one of them is not the vertex itself.
  std::vector<std::vector<std::uint32_t>> origins(feeds.size());
  std::vector<std::pair<std::uint32_t, std::uint32_t>> open;
  const auto reach = [&](std::uint32_t vertex, std::uint32_t origin) {
    if (origins[vertex].size() == 2 || std::ranges::count(origins[vertex], origin) > 0) return;
    origins[vertex].push_back(origin);
    open.emplace_back(vertex, origin);
  };
  for (const AggregateSpec& member : model.aggregates) {
    if (member.solver) reach(*member.solver, *member.solver);
  }
  while (!open.empty()) {
    const auto [vertex, origin] = open.back();
    open.pop_back();
    for (const std::uint32_t next : feeds[vertex]) reach(next, origin);
  }
  for (std::uint32_t index = 0; index < feeds.size(); ++index) {
    std::vector<Setting>& params = model.aggregates[index].params;
    if (origins[index].size() == 2 && origins[index].front() == index &&
        std::ranges::count(params, "starts_last", &Setting::key) == 0)
      params.emplace_back("starts_last", "true");
  }
}

void refuse_empty_solvers(Model& model, Mistakes& mistakes) {
  std::vector<bool> has_members(model.aggregates.size());
  for (const AggregateSpec& member : model.aggregates) {
    if (member.solver) has_members[*member.solver] = true;
  }
  for (std::size_t index = 0; index < has_members.size(); ++index) {
    AggregateSpec& solver = model.aggregates[index];
    if (solver.type != "solver" || !solver.command.empty() || solver.attach || has_members[index]) continue;
    mistakes.add(solver.place,
                 fmt::format("solver {} has no members; declare it under `solvers`, and name it "
                             "in the key `solver` of each, or of a submodel whose aggregates name none",
                             quote(solver.name)));
    solver.broken = true;
  }
}

}  // namespace

DeclaredSolvers::DeclaredSolvers(const Instance& declaring, const std::string& prefix, Model& target)
    : instance(declaring), name_prefix(prefix), model(target) {
  for (const YamlNode::Entry& entry : instance.inclusion.outline.solvers)
    solvers[entry.key->text].first = entry;
}

std::optional<std::uint32_t> DeclaredSolvers::named_by(Reader& reader, const AggregateOutline& aggregate) {
  if (instance.inclusion.outline.solvers_doubtful) return std::nullopt;
  return reader.value(*aggregate.solver, "solver", [&](const Setting& text) {
    const std::string name = parse_word(text);
    const auto found = solvers.find(name);
    if (found != solvers.end()) {
      auto& [entry, index] = found->second;
      if (!index) index = add(entry);
      return *index;
    }
    std::vector<std::string> names;
    names.reserve(solvers.size());
    for (const auto& [known, solver] : solvers) names.push_back(known);
    throw Error(fmt::format(
        "this file has no solver {}{}", quote(name),
        names.empty() ? "; declare it, as in solvers: {" + name + ": {period: 0.1}}" : suggest(name, names)));
  });
}

std::uint32_t DeclaredSolvers::add(YamlNode::Entry entry) {
  const YamlNode type{.kind = YamlNode::Kind::text, .line = entry.key->line, .text = "solver"};
  Reader reader = instance.reader();
  AggregateSpec spec = read_aggregate(reader, {.name = entry.key, .type = &type, .params = entry.value});
  // Its statistics need a name of their own.
  std::string name = entry.key->text;
  while (instance.inclusion.outline.aggregate_index.contains(name) ||
         (name != entry.key->text && solvers.contains(name)))
    name += "_solver";
  spec.name = name_prefix + name;
  model.aggregates.push_back(std::move(spec));
  return static_cast<std::uint32_t>(model.aggregates.size() - 1);
}

void place_solvers(Model& model, Mistakes& mistakes) {
  refuse_empty_solvers(model, mistakes);
  if (std::ranges::none_of(model.aggregates, [](const AggregateSpec& one) { return one.solver.has_value(); }))
    return;
  for (AggregateSpec& member : model.aggregates) {
    if (!member.solver || member.broken) continue;
    AggregateSpec& solver = model.aggregates[*member.solver];
    const std::string why = take_launch_of(member, solver);
    if (why.empty()) continue;
    mistakes.add(member.place,
                 fmt::format("this cannot be a member of the solver {}: {}", quote(solver.name), why));
    member.broken = true;
  }
  for (AggregateSpec& member : model.aggregates) {
    if (!member.solver) continue;
    member.machine = model.aggregates[*member.solver].machine;
    member.environment = model.aggregates[*member.solver].environment;
  }
  join_groups(model);
  mark_later_solvers(model);
}

void refuse_unused_solvers(const Instance& instance) {
  const Outline& outline = instance.inclusion.outline;
  if (outline.solvers.empty() || outline.aggregates_doubtful) return;
  std::set<std::string_view> named;
  for (const AggregateOutline& aggregate : outline.aggregates) {
    // Parameters may choose among several.
    if (aggregate.doubtful ||
        (aggregate.solver != nullptr && aggregate.solver->text.find('$') != std::string::npos))
      return;
    if (aggregate.solver != nullptr) named.insert(aggregate.solver->text);
  }
  for (const YamlNode::Entry& entry : outline.solvers) {
    if (named.contains(entry.key->text)) continue;
    instance.inclusion.report(entry.key->line,
                              fmt::format("solver {} has no members; give each the key `solver: {}`",
                                          quote(entry.key->text), entry.key->text));
  }
}

}  // namespace aggsim::coordinator
