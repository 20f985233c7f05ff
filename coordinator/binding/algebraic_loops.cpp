#include "coordinator/binding/algebraic_loops.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>

namespace aggsim::coordinator {
namespace {

// It has a vertex for each of Deployment::feed_through.
struct Dependencies {
  Dependencies(const Deployment& deployment, const Links& links)
      : coupled(deployment.feed_through.size()), uncoupled(deployment.feed_through.size()) {
    using Port = std::pair<std::uint32_t, std::uint32_t>;
    std::map<Port, std::vector<std::uint32_t>> readers;
    std::map<Port, std::vector<std::uint32_t>> writers;
    for (std::uint32_t vertex = 0; vertex < coupled.size(); ++vertex) {
      const FeedThrough& one = deployment.feed_through[vertex];
      for (const std::uint32_t input : one.inputs) readers[{one.aggregate, input}].push_back(vertex);
      for (const std::uint32_t output : one.outputs) writers[{one.aggregate, output}].push_back(vertex);
    }
    for (const Links::Output& output : links.outputs) {
      const auto from = writers.find({output.aggregate, output.port});
      if (from == writers.end()) continue;
      for (const Links::Target& target : output.targets) {
        const auto to = readers.find({target.aggregate, target.port});
        if (to == readers.end() || target.delay > Duration()) continue;
        for (const std::uint32_t vertex : from->second)
          std::ranges::copy(to->second, std::back_inserter((target.coupled ? coupled : uncoupled)[vertex]));
      }
    }
  }

  Digraph coupled;
  Digraph uncoupled;
};

bool leads_into_own_loop(const Digraph& edges, const std::vector<std::uint32_t>& loop_of,
                         std::uint32_t vertex) {
  return std::ranges::any_of(edges[vertex],
                             [&](std::uint32_t next) { return loop_of[next] == loop_of[vertex]; });
}

}  // namespace

std::vector<bool> in_solved_loops(const Deployment& deployment, const Links& links) {
  const Digraph graph = Dependencies(deployment, links).coupled;
  const std::vector<std::uint32_t> loop_of = strong_components(graph);
  std::vector<bool> found(deployment.aggregates.size());
  for (std::uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    if (leads_into_own_loop(graph, loop_of, vertex)) found[deployment.feed_through[vertex].aggregate] = true;
  }
  return found;
}

std::vector<std::string> warn_of_algebraic_loops(const Model& model, const Deployment& deployment,
                                                 const Links& links) {
  constexpr std::size_t most_warnings = 5;
  if (deployment.feed_through.empty()) return {};
  auto [all, uncoupled] = Dependencies(deployment, links);
  for (std::size_t vertex = 0; vertex < all.size(); ++vertex)
    std::ranges::copy(uncoupled[vertex], std::back_inserter(all[vertex]));
  const std::vector<std::uint32_t> loop_of = strong_components(all);
  // By loop. The order of `feed_through` depends on the placement, and that of aggregates does not.
  std::map<std::uint32_t, std::set<std::uint32_t>> members;
  for (std::uint32_t vertex = 0; vertex < all.size(); ++vertex) {
    if (leads_into_own_loop(uncoupled, loop_of, vertex)) members[loop_of[vertex]];
  }
  for (std::uint32_t vertex = 0; vertex < all.size(); ++vertex) {
    if (const auto loop = members.find(loop_of[vertex]); loop != members.end())
      loop->second.insert(deployment.feed_through[vertex].aggregate);
  }
  std::set<std::set<std::uint32_t>> loops;
  for (auto& [loop, aggregates] : members) loops.insert(std::move(aggregates));
  Mistakes warnings;
  std::size_t count = 0;
  for (const std::set<std::uint32_t>& loop : loops) {
    if (++count > most_warnings) break;
    std::vector<std::string> names;
    std::ranges::transform(loop, std::back_inserter(names),
                           [&](std::uint32_t index) { return quote(model.aggregates[index].name); });
    warnings.add(
        model.aggregates[*loop.begin()].place,
        fmt::format("an algebraic loop runs through {}: a value there depends on itself with no delay, so "
                    "it lags and may swing ever wider; put {} in one solver, which solves the loop",
                    list_names(names, 6), loop.size() > 1 ? "them" : "it"));
  }
  return warnings.lines();
}

}  // namespace aggsim::coordinator
