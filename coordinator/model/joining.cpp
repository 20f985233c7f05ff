// Joins hosts in two passes. The first takes linear time, and joins those of one kind that lie in one layer
// of the model. The second tries pairs of the few blocks that remain.
#include "coordinator/model/joining.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

using Numbers = std::vector<std::uint32_t>;

// Numbers keys from 0, in the order in which they first come.
template <class Key>
class Numbering {
 public:
  std::uint32_t of(const Key& key) {
    return numbers.try_emplace(key, static_cast<std::uint32_t>(numbers.size())).first->second;
  }
  std::size_t size() const { return numbers.size(); }

 private:
  std::map<Key, std::uint32_t> numbers;
};

// Hosts of one kind can all be one process. A kind is the index of a host whose program serves them all.
struct Kinds {
  Numbers of_host;
  std::vector<bool> stays_alone;
};

Kinds find_kinds(const std::vector<HostPlan>& hosts, const Regions& regions) {
  Kinds kinds{Numbers(hosts.size()), std::vector<bool>(hosts.size())};
  std::map<std::uint32_t, std::map<Program, std::uint32_t>> programs;  // Of each region.
  for (std::uint32_t host = 0; host < hosts.size(); ++host) {
    kinds.stays_alone[host] = !regions[host] || !hosts[host].program.is_joinable();
    kinds.of_host[host] = kinds.stays_alone[host]
                              ? host
                              : programs[*regions[host]].try_emplace(hosts[host].program, host).first->second;
  }
  // Standard types go with the only program that serves them too. The second pass chooses among several.
  Numbers served_by(hosts.size());
  std::iota(served_by.begin(), served_by.end(), 0);
  for (const auto& [region, in_region] : programs) {
    for (const auto& [standard, kind] : in_region) {
      if (!standard.is_standard()) continue;
      Numbers servers;
      for (const auto& [other, other_kind] : in_region) {
        if (other_kind != kind && can_share(standard, other)) servers.push_back(other_kind);
      }
      if (servers.size() == 1) served_by[kind] = servers.front();
    }
  }
  for (std::uint32_t& kind : kinds.of_host) kind = served_by[kind];
  return kinds;
}

// Where a host lies in a graph of hosts. A link that is on no loop leads to a greater depth, unless it
// joins two hosts of one kind and neither is on a loop with another kind.
struct Layer {
  std::uint32_t depth = 0;
  std::uint32_t mixture = 0;  // On a loop of several kinds, a number from 1 for that set of kinds.

  friend auto operator<=>(const Layer&, const Layer&) = default;
};

std::vector<Layer> find_layers(const Digraph& graph, const Numbers& loop_of, const Kinds& kinds) {
  constexpr std::uint32_t any_that_stays_alone = UINT32_MAX;
  const Numbers& kind_of = kinds.of_host;
  std::map<std::uint32_t, std::set<std::uint32_t>> mixed_loops;
  Digraph between_loops(graph.size());
  for (std::uint32_t host = 0; host < graph.size(); ++host) {
    const std::uint32_t loop = loop_of[host];
    if (kind_of[host] != kind_of[loop]) {
      for (const std::uint32_t member : {host, loop})
        mixed_loops[loop].insert(kinds.stays_alone[member] ? any_that_stays_alone : kind_of[member]);
    }
    for (const std::uint32_t next : graph[host]) {
      if (loop_of[next] != loop) between_loops[loop].push_back(loop_of[next]);
    }
  }
  std::vector<Layer> layers(graph.size());
  Numbering<std::set<std::uint32_t>> mixtures;
  for (const auto& [loop, its_kinds] : mixed_loops) layers[loop].mixture = 1 + mixtures.of(its_kinds);
  for (const std::uint32_t from : flow_order(between_loops)) {
    for (const std::uint32_t to : between_loops[from]) {
      const bool alike = kind_of[from] == kind_of[to] && layers[from].mixture == 0 && layers[to].mixture == 0;
      layers[to].depth = std::max(layers[to].depth, layers[from].depth + (alike ? 0 : 1));
    }
  }
  for (std::uint32_t host = 0; host < graph.size(); ++host) layers[host] = layers[loop_of[host]];
  return layers;
}

// A link between two hosts, or between two blocks of them.
struct Crossing {
  bool off_instant_loops;  // No loop of the model that has no delay passes through it.
  bool off_loops;          // No loop of the model at all does.
  bool instant;
  std::uint32_t from;
  std::uint32_t to;

  friend auto operator<=>(const Crossing&, const Crossing&) = default;
};

// The second pass.
class BlockJoiner {
 public:
  struct Block {
    const Program* program;
    std::optional<std::uint32_t> region;
  };

  BlockJoiner(std::vector<Block> all, const std::set<Crossing>& between)
      : blocks(std::move(all)), crossings(between), process_of(blocks.size()) {
    std::iota(process_of.begin(), process_of.end(), 0);
  }

  // Linked blocks come first, and those on loops before the others, since they gain the most.
  Numbers join() {
    for (bool changed = true; changed && work < most_work;) {
      changed = false;
      for (const Crossing& link : crossings)
        changed |= try_to_join(process_of[link.from], process_of[link.to]);
      if (changed) continue;
      for (std::uint32_t later = 0; later < blocks.size(); ++later) {
        for (std::uint32_t earlier = 0; earlier < later && process_of[later] == later; ++earlier)
          changed |= process_of[earlier] == earlier && try_to_join(earlier, later);
      }
    }
    return process_of;
  }

 private:
  // In blocks and links visited. It bounds the time for thousands of blocks, some of which then stay apart.
  static constexpr std::size_t most_work = 5'000'000;

  bool try_to_join(std::uint32_t one, std::uint32_t other) {
    if (one == other || work >= most_work || !blocks[one].region ||
        blocks[one].region != blocks[other].region ||
        !can_share(*blocks[one].program, *blocks[other].program))
      return false;
    work += blocks.size() + crossings.size();
    Numbers joined = process_of;
    std::ranges::replace(joined, other, one);
    if (makes_a_loop(joined, false) || makes_a_loop(joined, true)) return false;
    process_of = std::move(joined);
    if (blocks[one].program->is_standard()) blocks[one].program = blocks[other].program;
    return true;
  }

  bool makes_a_loop(const Numbers& joined, bool without_delay) const {
    Digraph graph(blocks.size());
    for (const Crossing& link : crossings) {
      if (link.instant || !without_delay) graph[joined[link.from]].push_back(joined[link.to]);
    }
    const Numbers loop_of = strong_components(graph);
    return std::ranges::any_of(crossings, [&](const Crossing& link) {
      const std::uint32_t from = joined[link.from];
      const std::uint32_t to = joined[link.to];
      return (without_delay ? link.instant && link.off_instant_loops : link.off_loops) && from != to &&
             loop_of[from] == loop_of[to];
    });
  }

  std::vector<Block> blocks;
  const std::set<Crossing>& crossings;
  Numbers process_of;  // For each block, the one that stands for its process.
  std::size_t work = 0;
};

std::vector<Crossing> crossings_of(const Model& model, const std::vector<HostPlan>& hosts) {
  const std::vector<std::optional<std::uint32_t>> host_of = hosts_of_aggregates(model, hosts);
  std::vector<Crossing> crossings;
  for (const LinkSpec& link : model.links) {
    const std::optional<std::uint32_t> from = host_of[link.from.aggregate];
    const std::optional<std::uint32_t> to = link.to ? host_of[link.to->aggregate] : std::nullopt;
    if (from && to && from != to) crossings.push_back({true, true, link.delay == Duration(), *from, *to});
  }
  return crossings;
}

}  // namespace

std::vector<std::uint32_t> choose_processes(const Model& model, const std::vector<HostPlan>& hosts,
                                            const Regions& regions) {
  const Kinds kinds = find_kinds(hosts, regions);
  if (std::ranges::adjacent_find(kinds.of_host, std::not_equal_to()) == kinds.of_host.end())
    return kinds.of_host;

  std::vector<Crossing> links = crossings_of(model, hosts);
  Digraph all(hosts.size());
  for (const Crossing& link : links) all[link.from].push_back(link.to);
  const Numbers loop_of = strong_components(all);
  Digraph instant(hosts.size());
  for (Crossing& link : links) {
    link.off_loops = loop_of[link.from] != loop_of[link.to];
    if (link.instant && !link.off_loops) instant[link.from].push_back(link.to);
  }
  const Numbers instant_loop_of = strong_components(instant);
  const std::vector<Layer> outer = find_layers(all, loop_of, kinds);
  const std::vector<Layer> inner = find_layers(instant, instant_loop_of, kinds);

  Numbering<std::tuple<std::uint32_t, Layer, Layer>> numbering;
  std::vector<BlockJoiner::Block> blocks;
  Numbers block_of;
  for (std::uint32_t host = 0; host < hosts.size(); ++host) {
    const std::uint32_t kind = kinds.of_host[host];
    block_of.push_back(numbering.of({kind, outer[host], inner[host]}));
    if (blocks.size() < numbering.size()) blocks.push_back({&hosts[kind].program, regions[host]});
  }
  if (blocks.size() > most_hosts) return kinds.of_host;

  std::set<Crossing> between_blocks;
  for (Crossing link : links) {
    link.off_instant_loops = !link.instant || instant_loop_of[link.from] != instant_loop_of[link.to];
    link.from = block_of[link.from];
    link.to = block_of[link.to];
    if (link.from != link.to) between_blocks.insert(link);
  }
  const Numbers process_of = BlockJoiner(std::move(blocks), between_blocks).join();
  for (std::uint32_t& block : block_of) block = process_of[block];
  return block_of;
}

}  // namespace aggsim::coordinator
