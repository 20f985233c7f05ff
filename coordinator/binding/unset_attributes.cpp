#include "coordinator/binding/unset_attributes.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <set>

#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

// For each aggregate, whether no entity comes to it, or one may come with attributes that are not known.
std::vector<bool> beyond_judging(const Model& model, const Deployment& deployment, Digraph graph) {
  std::vector<bool> excused(graph.size(), true);
  std::vector<std::uint32_t> unknown;
  for (std::uint32_t index = 0; index < graph.size(); ++index) {
    for (const std::uint32_t target : graph[index]) excused[target] = false;
    if (!deployment.attributes[index].sets_no_others) unknown.push_back(index);
  }
  // The links of an attached aggregate have not been checked, and those of `self` lead outside.
  for (const LinkSpec& link : model.links) {
    if (link.to && deployment.aggregates[link.from.aggregate].ports == nullptr)
      graph[link.from.aggregate].push_back(link.to->aggregate);
  }
  std::vector<std::uint32_t>& from_outside = graph.emplace_back();
  for (const PortRef& port : model.loose_inputs) from_outside.push_back(port.aggregate);
  unknown.push_back(static_cast<std::uint32_t>(excused.size()));
  const std::vector<bool> reached = reached_from(graph, unknown);
  for (std::size_t index = 0; index < excused.size(); ++index)
    excused[index] = excused[index] || reached[index];
  return excused;
}

std::string advice_for(const std::string& name, const Deployment& deployment,
                       const std::vector<bool>& upstream) {
  std::set<std::string> names;
  for (std::size_t index = 0; index < upstream.size(); ++index) {
    if (upstream[index])
      names.insert(deployment.attributes[index].sets.begin(), deployment.attributes[index].sets.end());
  }
  return names.empty() ? "; set it in a source or an assign" : suggest(name, {names.begin(), names.end()});
}

}  // namespace

void warn_of_unset_attributes(const Model& model, const Deployment& deployment, const Links& links,
                              Mistakes& warnings) {
  struct Attribute {
    std::vector<std::uint32_t> setters;
    std::vector<std::pair<std::uint32_t, const AttributeFacts::Use*>> uses;
  };
  const Digraph graph = entity_links(deployment, links, true);
  const std::vector<bool> excused = beyond_judging(model, deployment, graph);
  std::map<std::string, Attribute> attributes;  // By name in lower case.
  for (std::uint32_t index = 0; index < graph.size(); ++index) {
    for (const std::string& name : deployment.attributes[index].sets)
      attributes[lower(name)].setters.push_back(index);
    if (excused[index]) continue;
    for (const AttributeFacts::Use& use : deployment.attributes[index].uses)
      attributes[lower(use.name)].uses.emplace_back(index, &use);
  }
  const Digraph backwards = reversed(graph);
  for (const auto& [name, attribute] : attributes) {
    if (attribute.uses.empty()) continue;
    const std::vector<bool> has_it = reached_from(graph, attribute.setters);
    std::set<std::pair<std::string, int>> lines;
    for (const auto& [index, use] : attribute.uses) {
      const AggregateSpec& aggregate = model.aggregates[index];
      const Place place{aggregate.place.file, use->line > 0 ? use->line : aggregate.place.line};
      if (has_it[index] || warnings.full() || !lines.emplace(place.file->path, place.line).second) continue;
      warnings.add(place, fmt::format("{} {}: {} uses the attribute {}, which nothing upstream can set{}",
                                      deployment.aggregates[index].type, quote(aggregate.name),
                                      quote(use->parameter), quote(use->name),
                                      advice_for(use->name, deployment, reached_from(backwards, {index}))));
    }
  }
}

}  // namespace aggsim::coordinator
