#include "aggregates/solver/schedule.hpp"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

namespace aggsim::solver {
namespace {

using Task = Schedule::Task;
using Indices = std::vector<std::uint32_t>;

constexpr std::uint32_t no_task = UINT32_MAX;

// The strong components of `needed`, each after those that it needs, and otherwise as far as possible in the
// order of `preferred`, which includes `needed`.
std::vector<Indices> order_components(const Digraph& needed, const Digraph& preferred) {
  const Indices component_of = strong_components(needed);
  const Indices region_of = strong_components(preferred);
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  std::vector<Key> keys(needed.size());
  std::vector<Indices> components(needed.size());
  Indices region_place(needed.size(), no_task);
  Indices waits(needed.size());
  std::uint32_t place = 0;
  for (const std::uint32_t vertex : flow_order(preferred)) {
    const std::uint32_t component = component_of[vertex];
    std::uint32_t& region = region_place[region_of[vertex]];
    region = std::min(region, ++place);
    if (components[component].empty()) keys[component] = {region, place, component};
    components[component].push_back(vertex);
    for (const std::uint32_t next : needed[vertex])
      waits[component_of[next]] += component_of[next] != component ? 1 : 0;
  }
  std::priority_queue<Key, std::vector<Key>, std::greater<>> ready;
  for (std::uint32_t component = 0; component < components.size(); ++component) {
    if (!components[component].empty() && waits[component] == 0) ready.push(keys[component]);
  }
  std::vector<Indices> ordered;
  while (!ready.empty()) {
    const std::uint32_t component = std::get<2>(ready.top());
    ready.pop();
    for (const std::uint32_t vertex : ordered.emplace_back(std::move(components[component]))) {
      for (const std::uint32_t next : needed[vertex]) {
        if (component_of[next] != component && --waits[component_of[next]] == 0)
          ready.push(keys[component_of[next]]);
      }
    }
  }
  return ordered;
}

// Starting at the task with the most edges keeps the number of torn values low: a hub with many dependants
// needs only one. A task with several parts comes first, since some of them may not lie on the loop at all.
void order_loop(Indices& loop, const std::vector<Task>& tasks, const Digraph& needed) {
  std::ranges::sort(loop);
  std::ranges::stable_sort(loop, std::greater(), [&](std::uint32_t task) {
    return std::pair(tasks[task].parts.size() > 1, needed[task].size() + tasks[task].needs.size());
  });
  std::map<std::uint32_t, std::uint32_t> places;
  for (const std::uint32_t task : loop) places.emplace(task, places.size());
  Digraph inside(loop.size());
  for (std::size_t at = 0; at < loop.size(); ++at) {
    for (const std::uint32_t next : needed[loop[at]]) {
      if (const auto found = places.find(next); found != places.end()) inside[at].push_back(found->second);
    }
  }
  Indices order = flow_order(inside);
  for (std::uint32_t& place : order) place = loop[place];
  loop = std::move(order);
}

}  // namespace

Schedule::Schedule(Network& network, const std::vector<Task>& tasks) {
  Indices task_of(network.parts.size(), no_task);
  for (std::uint32_t task = 0; task < tasks.size(); ++task) {
    for (const std::uint32_t part : tasks[task].parts) task_of[part] = task;
  }
  Digraph needed(tasks.size());
  for (std::uint32_t task = 0; task < tasks.size(); ++task) {
    for (const Wire& wire : tasks[task].needs) {
      if (task_of[wire.source] != no_task) needed[task_of[wire.source]].push_back(task);
    }
    for (const std::uint32_t earlier : tasks[task].after) needed[earlier].push_back(task);
  }
  Digraph preferred = needed;
  for (std::uint32_t task = 0; task < tasks.size(); ++task) {
    for (const std::uint32_t earlier : tasks[task].preferably_after) preferred[earlier].push_back(task);
  }

  std::vector<bool> done(tasks.size());
  for (Indices& component : order_components(needed, preferred)) {
    if (component.size() > 1) order_loop(component, tasks, needed);
    std::set<double*> torn;
    for (const std::uint32_t task : component) {
      for (const Wire& wire : tasks[task].needs) {
        if (task_of[wire.source] != no_task && !done[task_of[wire.source]]) torn.insert(wire.from);
      }
      done[task] = true;
    }
    Block& block = blocks.emplace_back(Block{std::move(component)});
    if (torn.empty()) continue;
    if (!std::ranges::all_of(block.tasks, [&](std::uint32_t task) { return tasks[task].repeats; })) {
      has_unsolved_loop = true;
      continue;
    }
    std::vector<Member*> members;
    std::ranges::transform(block.tasks, std::back_inserter(members),
                           [&](std::uint32_t task) { return tasks[task].member; });
    std::ranges::sort(members, {},
                      [](const Member* member) -> const std::string& { return member->owner.name(); });
    members.erase(std::ranges::unique(members).begin(), members.end());
    block.loop = std::make_unique<AlgebraicLoop>(network, std::vector(torn.begin(), torn.end()), members);
  }
}

Evaluation::Evaluation(Network& its_network, Of wanted)
    : network(its_network), schedule(network, choose(wanted)) {}

std::vector<Task> Evaluation::choose(Of wanted) {
  std::vector<bool> chosen(network.parts.size(), true);
  if (wanted == Of::rates_and_conditions) {
    // One extra vertex stands for all members that have states or events.
    const auto readers = static_cast<std::uint32_t>(network.parts.size());
    Digraph sources(readers + 1);
    for (std::uint32_t part = 0; part < readers; ++part) {
      if (!network.parts[part].of_stepper)
        std::ranges::transform(network.parts[part].wires, std::back_inserter(sources[part]), &Wire::source);
    }
    for (const Member* member : network.members) {
      if (!member->first_states.empty() || member->has_events)
        std::ranges::transform(member->wires, std::back_inserter(sources[readers]), &Wire::source);
    }
    chosen = reached_from(sources, {readers});
  }
  std::vector<Task> tasks;
  for (std::uint32_t index = 0; index < network.parts.size(); ++index) {
    if (!chosen[index] || (network.parts[index].of_stepper && wanted != Of::initial_values)) continue;
    Network::Part& part = parts.emplace_back(network.parts[index]);
    if (wanted == Of::initial_values) std::ranges::copy(part.initial_wires, std::back_inserter(part.wires));
    tasks.push_back({part.member, {index}, part.wires});
  }
  return tasks;
}

void Evaluation::run(const Moment& moment) {
  for (const Schedule::Block& block : schedule.blocks) {
    const auto pass = [&] {
      for (const std::uint32_t task : block.tasks) network.evaluate(parts[task], moment);
    };
    block.loop ? block.loop->solve(pass) : pass();
  }
}

}  // namespace aggsim::solver
