#include "tools/report/folded_graph.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "coordinator/common/text_format.hpp"
#include "tools/report/html.hpp"
#include "tools/report/words.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;
using Arrow = FoldedGraph::Arrow;

// Above these limits, the members of an array are drawn as one box.
constexpr std::size_t most_unfolded = 24;
constexpr std::size_t most_links_unfolded = 60;
constexpr std::size_t most_members_unfolded = 8;
constexpr std::size_t most_parallel_arrows = 3;  // More from one box to another are drawn as one.

std::size_t largest_family(const Model& model) {
  std::map<std::string, std::size_t> sizes;
  std::size_t largest = 0;
  for (const AggregateSpec& spec : model.aggregates)
    largest = std::max(largest, ++sizes[family_of(spec.name)]);
  return largest;
}

// The one port of all those arrows, or "in[0] … in[39]".
template <class PortOf>
std::string ports_of(const std::vector<Arrow>& arrows, const PortOf& port_of) {
  const auto [first, last] = std::ranges::minmax_element(arrows, natural_less, port_of);
  return port_of(*first) == port_of(*last) ? port_of(*first) : port_of(*first) + " … " + port_of(*last);
}

std::vector<Arrow> join_parallel(const std::vector<Arrow>& arrows) {
  std::map<std::tuple<std::uint32_t, std::optional<std::uint32_t>, Way>, std::size_t> places;
  std::vector<std::vector<Arrow>> bundles;
  for (const Arrow& arrow : arrows) {
    const LinkSpec& link = arrow.link;
    const auto [place, is_new] = places.try_emplace(
        {link.from.aggregate, link.to ? std::optional(link.to->aggregate) : std::nullopt, link.from.way},
        bundles.size());
    if (is_new) bundles.emplace_back();
    bundles[place->second].push_back(arrow);
  }
  std::vector<Arrow> joined;
  for (const std::vector<Arrow>& bundle : bundles) {
    if (bundle.size() <= most_parallel_arrows) {
      joined.insert(joined.end(), bundle.begin(), bundle.end());
      continue;
    }
    Arrow& all = joined.emplace_back(bundle.front().link);
    all.link.from.port = ports_of(bundle, [](const Arrow& one) { return one.link.from.port; });
    if (all.link.to)
      all.link.to->port =
          ports_of(bundle, [](const Arrow& one) { return one.link.to.value_or(PortRef()).port; });
    for (const Arrow& arrow : bundle) {
      all.links.insert(all.links.end(), arrow.links.begin(), arrow.links.end());
      if (arrow.link.delay != all.link.delay) all.link.delay = {};
    }
  }
  return joined;
}

}  // namespace

FoldedGraph::FoldedGraph(const Model& of_model)
    : model(of_model),
      folds(model.aggregates.size() > most_unfolded || model.links.size() > most_links_unfolded ||
            largest_family(model) > most_members_unfolded),
      places(model.aggregates.size()) {
  std::map<std::string, std::vector<std::uint32_t>> by_name;
  for (std::uint32_t index = 0; index < model.aggregates.size(); ++index) {
    const std::string& name = model.aggregates[index].name;
    by_name[folds ? family_of(name) : name].push_back(index);
  }
  for (auto& [name, members] : by_name) {
    for (const std::uint32_t member : members) places[member] = all_boxes.size();
    all_boxes.push_back({name, std::move(members)});
  }
}

std::optional<std::size_t> FoldedGraph::box_named(const std::string& name) const {
  const std::string wanted = folds ? family_of(name) : name;
  const auto found = std::ranges::lower_bound(all_boxes, wanted, {}, &Box::name);
  if (found == all_boxes.end() || found->name != wanted) return std::nullopt;
  return found - all_boxes.begin();
}

std::vector<std::size_t> FoldedGraph::nearest(const std::vector<std::size_t>& first,
                                              std::size_t most_boxes) const {
  std::vector<std::vector<std::size_t>> neighbours(all_boxes.size());
  for (const LinkSpec& link : model.links) {
    if (!link.to || all_boxes.size() <= most_boxes) continue;
    neighbours[places[link.from.aggregate]].push_back(places[link.to->aggregate]);
    neighbours[places[link.to->aggregate]].push_back(places[link.from.aggregate]);
  }
  std::set<std::size_t> chosen;
  std::vector<std::size_t> in_order;
  const auto choose = [&](std::size_t box) {
    if (chosen.size() < most_boxes && chosen.insert(box).second) in_order.push_back(box);
  };
  std::ranges::for_each(first, choose);
  std::size_t spare = 0;
  for (std::size_t visited = 0; chosen.size() < std::min(most_boxes, all_boxes.size()); ++visited) {
    while (visited == in_order.size()) choose(spare++);
    std::ranges::for_each(neighbours[in_order[visited]], choose);
  }
  return {chosen.begin(), chosen.end()};
}

std::vector<Arrow> FoldedGraph::arrows_between(const std::vector<std::size_t>& drawn) const {
  std::vector<std::optional<std::uint32_t>> place_in_part(all_boxes.size());
  for (std::uint32_t place = 0; place < drawn.size(); ++place) place_in_part[drawn[place]] = place;
  using Ends = std::tuple<std::uint32_t, std::string_view, std::optional<std::uint32_t>, std::string_view>;
  std::map<Ends, std::size_t> known;
  std::vector<Arrow> arrows;
  for (std::size_t index = 0; index < model.links.size(); ++index) {
    const LinkSpec& link = model.links[index];
    const std::optional<std::uint32_t> from = place_in_part[places[link.from.aggregate]];
    const std::optional<std::uint32_t> to =
        link.to ? place_in_part[places[link.to->aggregate]] : std::nullopt;
    if (!from || (link.to && !to) || link.from.way == Way::answer) continue;
    const Ends ends{*from, link.from.port, to, link.to ? link.to->port : std::string_view()};
    const auto [entry, is_new] = known.emplace(ends, arrows.size());
    if (is_new) {
      arrows.push_back({link});
      arrows.back().link.from.aggregate = *from;
      if (to) arrows.back().link.to->aggregate = *to;
    }
    Arrow& arrow = arrows[entry->second];
    if (arrow.link.delay != link.delay) arrow.link.delay = {};
    arrow.links.push_back(index);
  }
  return join_parallel(arrows);
}

FoldedGraph::Part FoldedGraph::part_around(const std::vector<std::size_t>& first,
                                           std::size_t most_boxes) const {
  Part part{nearest(first, most_boxes)};
  part.arrows = arrows_between(part.boxes);
  part.model.name = "The model's graph";
  part.model.clock = model.clock;
  for (const std::size_t box : part.boxes) {
    const AggregateSpec& spec = model.aggregates[all_boxes[box].members.front()];
    part.model.aggregates.push_back({.name = all_boxes[box].name,
                                     .type = brief(spec.type, 40),
                                     .command = spec.command,
                                     .attach = spec.attach});
  }
  return part;
}

}  // namespace aggsim::report
