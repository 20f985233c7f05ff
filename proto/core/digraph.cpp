#include "proto/core/digraph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace aggsim {
namespace {

constexpr std::uint32_t none = UINT32_MAX;

// Marks as `start` every vertex that can be reached from it without passing a marked one.
void flood(const Digraph& graph, std::uint32_t start, std::vector<std::uint32_t>& marks) {
  std::vector<std::uint32_t> pending{start};
  while (!pending.empty()) {
    const std::uint32_t vertex = pending.back();
    pending.pop_back();
    if (marks[vertex] != none) continue;
    marks[vertex] = start;
    pending.insert(pending.end(), graph[vertex].begin(), graph[vertex].end());
  }
}

// `start` lies on a loop.
std::vector<std::uint32_t> shortest_loop(const Digraph& graph, std::uint32_t start) {
  std::vector<std::uint32_t> previous(graph.size(), none);
  std::vector<std::uint32_t> queue{start};
  for (std::size_t at = 0; previous[start] == none; ++at) {
    for (const std::uint32_t next : graph[queue[at]]) {
      if (previous[next] != none) continue;
      previous[next] = queue[at];
      queue.push_back(next);
    }
  }
  std::vector<std::uint32_t> loop;
  for (std::uint32_t vertex = previous[start]; vertex != start; vertex = previous[vertex])
    loop.push_back(vertex);
  loop.push_back(start);
  std::ranges::reverse(loop);
  return loop;
}

}  // namespace

Digraph reversed(const Digraph& graph) {
  Digraph result(graph.size());
  for (std::uint32_t from = 0; from < graph.size(); ++from) {
    for (const std::uint32_t to : graph[from]) result[to].push_back(from);
  }
  return result;
}

std::vector<bool> reached_from(const Digraph& graph, std::vector<std::uint32_t> starts) {
  std::vector<bool> reached(graph.size());
  while (!starts.empty()) {
    const std::uint32_t vertex = starts.back();
    starts.pop_back();
    for (const std::uint32_t next : graph[vertex]) {
      if (!reached[next]) starts.push_back(next);
      reached[next] = true;
    }
  }
  return reached;
}

// Reverse postorder of a depth-first search.
std::vector<std::uint32_t> flow_order(const Digraph& graph) {
  std::vector<std::uint32_t> starts(graph.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::vector<bool> fed(graph.size());
  for (const std::vector<std::uint32_t>& targets : graph) {
    for (const std::uint32_t target : targets) fed[target] = true;
  }
  std::ranges::partition(starts, [&](std::uint32_t vertex) { return !fed[vertex]; });

  std::vector<std::uint32_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<std::uint32_t, std::size_t>> path;
  const auto enter = [&](std::uint32_t vertex) {
    if (!seen[vertex]) path.emplace_back(vertex, 0);
    seen[vertex] = true;
  };
  for (const std::uint32_t start : starts) {
    for (enter(start); !path.empty();) {
      auto& [vertex, next] = path.back();
      if (next < graph[vertex].size()) {
        enter(graph[vertex][next++]);
      } else {
        order.push_back(vertex);
        path.pop_back();
      }
    }
  }
  std::ranges::reverse(order);
  return order;
}

// Kosaraju's method.
std::vector<std::uint32_t> strong_components(const Digraph& graph) {
  const Digraph backwards = reversed(graph);
  std::vector<std::uint32_t> components(graph.size(), none);
  for (const std::uint32_t vertex : flow_order(graph)) flood(backwards, vertex, components);
  return components;
}

std::vector<std::uint32_t> find_loop(const Digraph& graph) {
  const std::vector<std::uint32_t> components = strong_components(graph);
  for (std::uint32_t from = 0; from < graph.size(); ++from) {
    const auto leads_back = [&](std::uint32_t to) { return components[to] == components[from]; };
    if (std::ranges::any_of(graph[from], leads_back)) return shortest_loop(graph, from);
  }
  return {};
}

}  // namespace aggsim
