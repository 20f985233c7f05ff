#include "coordinator/simulation/wait_graph.hpp"

#include <aggsim/error.hpp>
#include <algorithm>
#include <array>

namespace aggsim::coordinator {
namespace {

constexpr std::uint32_t never_enough = UINT32_MAX;

std::int64_t as_count(std::uint64_t count) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(count, INT64_MAX));
}

}  // namespace

void check_whereabouts(const v1::Whereabouts& message, const PortSet& ports) {
  const auto below = [](std::size_t count) { return [count](std::uint32_t index) { return index < count; }; };
  const auto is_input = below(ports.inputs.ports.size());
  const auto is_output = below(ports.outputs.ports.size());
  bool sound = message.carried_size() == message.carriers_size();
  for (const v1::Whereabouts::Resource& resource : message.resources())
    sound = sound && resource.holders_size() == resource.held_size();
  for (const v1::Whereabouts::Transit& transit : message.transits())
    sound = sound && is_output(transit.output());
  std::uint32_t earlier = 0;
  for (const v1::Whereabouts::Queue& queue : message.queues()) {
    sound =
        sound && queue.resources_size() == queue.counts_size() &&
        queue.entities_size() == queue.since_size() &&
        std::ranges::all_of(queue.resources(), below(message.resources_size())) &&
        std::ranges::all_of(queue.lacks(), is_input) && (!queue.has_behind() || queue.behind() < earlier) &&
        (!queue.has_input() || is_input(queue.input())) && (!queue.has_output() || is_output(queue.output()));
    ++earlier;
  }
  if (!sound) throw Error("its Whereabouts name a port, a resource or a queue that it does not have");
}

WaitGraph::WaitGraph(const Deployment& deployment, const Links& links, const AllWhereabouts& all,
                     bool is_idle)
    : whereabouts(all) {
  add_ports(deployment, links);
  add_holders();
  for (std::uint32_t aggregate = 0; aggregate < all.size(); ++aggregate) add_entities(aggregate, is_idle);
  add_supplies();
  // An entity that waits nowhere is taken to be on its way.
  for (const auto& [id, vertex] : entities) missing[vertex] = 0;
  for (const Vertex vertex : waiters) missing[vertex] = 1;
  for (const Vertex vertex : moving) missing[vertex] = 0;
  for (Resource& resource : resources) std::ranges::sort(resource.needs);
}

WaitGraph::Vertex WaitGraph::add_vertex(std::uint32_t needed) {
  supports.emplace_back();
  missing.push_back(needed);
  return static_cast<Vertex>(missing.size() - 1);
}

WaitGraph::Vertex WaitGraph::entity(std::uint64_t id) {
  const auto [entry, is_new] = entities.try_emplace(id);
  if (is_new) entry->second = add_vertex(1);
  return entry->second;
}

std::optional<WaitGraph::Vertex> WaitGraph::vertex_of(std::uint64_t entity) const {
  const auto found = entities.find(entity);
  return found != entities.end() ? std::optional(found->second) : std::nullopt;
}

void WaitGraph::add_ports(const Deployment& deployment, const Links& links) {
  for (std::uint32_t aggregate = 0; aggregate < whereabouts.size(); ++aggregate) {
    const PortSet& set = *deployment.aggregates[aggregate].ports;
    const bool names_ways =
        std::ranges::any_of(whereabouts[aggregate].queues(), &v1::Whereabouts::Queue::has_output);
    Ports& own = ports.emplace_back(Ports{.anything = add_vertex(1)});
    own.first_input = own.anything + 1;
    for (std::size_t port = 0; port < set.inputs.ports.size(); ++port) {
      const Vertex input = add_vertex(1);
      if (!names_ways) supports[input].push_back(own.anything);
    }
    own.first_output = static_cast<Vertex>(missing.size());
    for (std::size_t port = 0; port < set.outputs.ports.size(); ++port) {
      const Vertex output = add_vertex(1);
      supports[own.anything].push_back(output);
    }
  }
  for (const Links::Output& output : links.outputs) {
    if (!deployment.aggregates[output.aggregate].ports->outputs.ports[output.port].kind->is_entity())
      continue;
    for (const Links::Target& target : output.targets)
      supports[ports[output.aggregate].first_output + output.port].push_back(
          ports[target.aggregate].first_input + target.port);
  }
  passages = supports;
}

void WaitGraph::add_holders() {
  for (const v1::Whereabouts& here : whereabouts) {
    first_resource.push_back(static_cast<std::uint32_t>(resources.size()));
    for (const v1::Whereabouts::Resource& said : here.resources()) {
      Resource resource{add_vertex(never_enough), as_count(said.capacity())};
      for (int at = 0; at < said.holders_size(); ++at) {
        const Vertex holder = entity(said.holders(at));
        const std::int64_t count =
            std::min(as_count(said.held(at)), resource.free < 0 ? INT64_MAX + resource.free : INT64_MAX);
        resource.free -= count;
        holdings[holder].push_back({static_cast<std::uint32_t>(resources.size()), count});
        supports[holder].push_back(resource.vertex);
      }
      resources.push_back(std::move(resource));
    }
    for (const std::uint64_t id : here.present()) entity(id);
    for (const std::uint64_t id : here.carriers()) entity(id);
    for (const v1::Whereabouts::Queue& queue : here.queues()) {
      for (int at = 0; queue.for_copy() && at < queue.entities_size(); ++at) entity(queue.entities(at));
    }
  }
}

void WaitGraph::add_entities(std::uint32_t aggregate, bool is_idle) {
  const v1::Whereabouts& here = whereabouts[aggregate];
  const Ports& own = ports[aggregate];
  const auto note_moving = [&](const auto& ids) {
    for (const std::uint64_t id : ids) {
      if (const std::optional<Vertex> vertex = vertex_of(id)) moving.push_back(*vertex);
    }
  };
  note_moving(here.moving());
  if (!is_idle && (!here.complete() || here.makes_more() || !here.moving().empty()))
    missing[own.anything] = 0;
  for (const v1::Whereabouts::Transit& transit : here.transits()) {
    note_moving(transit.entities());
    missing[own.first_output + transit.output()] = 0;
  }
  for (const std::uint64_t id : here.present()) supports[entities.at(id)].push_back(own.anything);
  for (int at = 0; at < here.carried_size(); ++at) {
    const std::optional<Vertex> member = vertex_of(here.carried(at));
    if (!member) continue;
    supports[entities.at(here.carriers(at))].push_back(*member);
    waiters.push_back(*member);
  }
  const std::size_t first_queue = all_queues.size();
  for (const v1::Whereabouts::Queue& queue : here.queues()) add_queue(aggregate, queue, first_queue);
}

void WaitGraph::add_queue(std::uint32_t aggregate, const v1::Whereabouts::Queue& said,
                          std::size_t first_queue) {
  const Ports& own = ports[aggregate];
  const Vertex queue = add_vertex(said.for_copy() ? 1 : 0);
  all_queues.push_back({aggregate, &said, queue});
  const auto rest_on = [&](Vertex support) {
    supports[support].push_back(queue);
    ++missing[queue];
  };
  for (int at = 0; at < said.resources_size(); ++at) {
    const auto index = static_cast<int>(said.resources(at));
    // One that asks for more than there will ever be waits for nobody.
    if (said.counts(at) > whereabouts[aggregate].resources(index).capacity()) continue;
    const Vertex need = add_vertex(1);
    Resource& resource = resources[first_resource[aggregate] + index];
    resource.needs.emplace_back(as_count(said.counts(at)), need);
    supports[resource.vertex].push_back(need);
    rest_on(need);
  }
  if (said.has_behind()) rest_on(all_queues[first_queue + said.behind()].vertex);
  for (const std::uint32_t input : said.lacks()) {
    const Vertex supply = add_vertex(1);
    supplies.emplace_back(own.first_input + input, aggregate, supply);
    supports[own.first_input + input].push_back(supply);
    rest_on(supply);
    if (said.has_output()) passages[own.first_input + input].push_back(own.first_output + said.output());
  }
  for (const std::uint64_t id : said.entities()) {
    const std::optional<Vertex> member = vertex_of(id);
    if (member && said.for_copy()) {
      supports[*member].push_back(queue);
    } else if (member) {
      supports[queue].push_back(*member);
      waiters.push_back(*member);
    }
  }
  if (!said.has_output()) return;
  const Vertex output = own.first_output + said.output();
  if (said.has_input()) passages[own.first_input + said.input()].push_back(output);
  if (!said.entities().empty() || !said.has_input()) return supports[queue].push_back(output);
  const Vertex passing = add_vertex(2);
  supports[queue].push_back(passing);
  supports[own.first_input + said.input()].push_back(passing);
  supports[passing].push_back(output);
}

// An entity that lacks a partner waits for nobody, unless one that is held up elsewhere could come.
void WaitGraph::add_supplies() {
  if (supplies.empty()) return;
  constexpr std::uint32_t none = UINT32_MAX;
  // Two of the aggregates whose waiting entities could reach each port: one at least is not its own.
  std::vector<std::array<std::uint32_t, 2>> origins(passages.size(), {none, none});
  std::vector<std::pair<Vertex, std::uint32_t>> open;
  for (const Queue& queue : all_queues) {
    if (queue.said->entities().empty() || !queue.said->has_output()) continue;
    open.emplace_back(ports[queue.aggregate].first_output + queue.said->output(), queue.aggregate);
  }
  for (std::uint32_t aggregate = 0; aggregate < whereabouts.size(); ++aggregate) {
    if (!whereabouts[aggregate].present().empty()) open.emplace_back(ports[aggregate].anything, aggregate);
  }
  while (!open.empty()) {
    const auto [port, origin] = open.back();
    open.pop_back();
    auto& [first, second] = origins[port];
    if (first == origin || second != none) continue;
    (first == none ? first : second) = origin;
    for (const Vertex next : passages[port]) open.emplace_back(next, origin);
  }
  for (const auto& [input, aggregate, supply] : supplies) {
    const auto& [first, second] = origins[input];
    if (second == none && (first == none || first == aggregate)) missing[supply] = 0;
  }
}

class WaitGraph::Reduction {
 public:
  explicit Reduction(const WaitGraph& whole)
      : graph(whole), missing(whole.missing), holds(missing.size()), met(whole.resources.size()) {
    for (const Resource& resource : graph.resources) free.push_back(resource.free);
    for (Vertex vertex = 0; vertex < missing.size(); ++vertex) {
      if (missing[vertex] == 0) grant(vertex);
    }
    for (std::size_t resource = 0; resource < free.size(); ++resource) meet_needs(resource);
  }

  void grant(Vertex vertex) {
    if (holds[vertex]) return;
    holds[vertex] = true;
    open.push_back(vertex);
  }

  std::vector<bool> finish() && {
    while (!open.empty()) {
      const Vertex vertex = open.back();
      open.pop_back();
      for (const Vertex next : graph.supports[vertex]) {
        if (holds[next] || missing[next] == never_enough) continue;
        if (--missing[next] == 0) grant(next);
      }
      const auto held = graph.holdings.find(vertex);
      if (held == graph.holdings.end()) continue;
      for (const auto& [resource, count] : held->second) {
        free[resource] += count;
        meet_needs(resource);
      }
    }
    return std::move(holds);
  }

 private:
  void meet_needs(std::size_t resource) {
    const auto& needs = graph.resources[resource].needs;
    for (std::size_t& at = met[resource]; at < needs.size() && needs[at].first <= free[resource]; ++at)
      grant(needs[at].second);
  }

  const WaitGraph& graph;
  std::vector<std::uint32_t> missing;
  std::vector<bool> holds;
  std::vector<std::size_t> met;  // How many needs of each resource.
  std::vector<std::int64_t> free;
  std::vector<Vertex> open;
};

WaitGraph::Outcome WaitGraph::reduce(double time) const {
  Reduction reduction(*this);
  for (const auto& [aggregate, said, vertex] : all_queues) {
    int late = 0;
    for (int at = 0; at < said->entities_size(); ++at) {
      if (said->since(at) <= time) continue;
      ++late;
      if (const std::optional<Vertex> member = vertex_of(said->entities(at))) reduction.grant(*member);
    }
    if (late > 0 && late == said->entities_size()) reduction.grant(vertex);
  }
  Outcome outcome{std::move(reduction).finish(), std::vector<bool>(missing.size())};
  const auto is_stuck = [&](const Queue& queue) {
    return !outcome.holds[queue.vertex] && !queue.said->entities().empty();
  };
  if (std::ranges::none_of(all_queues, is_stuck)) return outcome;

  Digraph stuck(supports.size());
  for (Vertex vertex = 0; vertex < supports.size(); ++vertex) {
    if (outcome.holds[vertex]) continue;
    std::ranges::copy_if(supports[vertex], std::back_inserter(stuck[vertex]),
                         [&](Vertex next) { return !outcome.holds[next]; });
  }
  const std::vector<std::uint32_t> component = strong_components(stuck);
  std::vector<std::uint32_t> sizes(component.size());
  for (const std::uint32_t leader : component) ++sizes[leader];
  for (Vertex vertex = 0; vertex < component.size(); ++vertex)
    outcome.on_cycle[vertex] = sizes[component[vertex]] > 1;
  outcome.has_deadlock = std::ranges::any_of(
      all_queues, [&](const Queue& queue) { return is_stuck(queue) && outcome.on_cycle[queue.vertex]; });
  return outcome;
}

}  // namespace aggsim::coordinator
