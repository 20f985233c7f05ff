#include "tools/report/flow.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "coordinator/common/text_format.hpp"
#include "coordinator/model/graph.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// Above these limits, the members of an array are drawn as one box. Above the next two, only the busiest part
// of the graph is drawn.
constexpr std::size_t most_unfolded = 24;
constexpr std::size_t most_links_unfolded = 60;
constexpr std::size_t most_members_unfolded = 8;
constexpr std::size_t most_boxes = 30;
constexpr std::size_t most_arrows = 80;
constexpr std::size_t most_parallel_arrows = 3;  // More from one box to another are drawn as one.

// One aggregate, or all the members of a family.
struct Box {
  const AggregateSpec* spec = nullptr;
  std::size_t members = 0;
  const Load* load = nullptr;  // The highest.
  bool grows = false;
  bool is_deadlocked = false;
  std::optional<std::uint32_t> place;  // Its index in the reduced graph, if it is drawn.
};
using Boxes = std::map<std::string, Box>;

struct Arrow {
  LinkSpec link;
  std::uint64_t signals = 0;
  bool is_counted = true;  // False if a sender gave no results.
};

// One hue, darker with more load, so that it survives colour blindness and a grey printer. style.css selects
// the box that stands out by its colour.
const char* fill_for(double utilization, bool stands_out) {
  if (stands_out) return "#f79a3e";
  return utilization >= 0.7 ? "#fdd7ae" : utilization >= 0.4 ? "#feeedb" : "";
}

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
      all.signals += arrow.signals;
      all.is_counted = all.is_counted && arrow.is_counted;
      if (arrow.link.delay != all.link.delay) all.link.delay = {};
    }
  }
  return joined;
}

// The model's graph, reduced to a size that can be drawn, with its annotations.
class ReducedGraph {
 public:
  explicit ReducedGraph(const Sample& sample)
      : sample(sample),
        folds(sample.model.aggregates.size() > most_unfolded ||
              sample.model.links.size() > most_links_unfolded ||
              largest_family(sample.model) > most_members_unfolded) {
    model.name = "The model's graph";
    model.clock = sample.model.clock;
    gather_boxes();
    draw_boxes(boxes_to_draw());
    draw_arrows(join_parallel(gather_arrows()));
  }

  std::string dot() const { return to_dot(model, {}, notes); }

  std::string caption() const {
    std::string text =
        "An arrow gives the signals that it carried in the whole run, and is thicker for more. A darker box "
        "is "
        "busier.";
    if (boxes.size() < sample.model.aggregates.size()) {
      text += " A box with [*] in its name, or inside such a frame, stands for all like members.";
    }
    if (model.aggregates.size() < boxes.size()) {
      text += fmt::format(" Only the busiest and their neighbours are drawn: {} of {} boxes are left out.",
                          show_count(boxes.size() - model.aggregates.size()), show_count(boxes.size()));
    }
    if (arrows_left_out > 0)
      text += " Left out: " + count_of(arrows_left_out, "arrow") + " with the least flow.";
    return text;
  }

 private:
  Box& box_named(const std::string& aggregate) { return boxes[folds ? family_of(aggregate) : aggregate]; }

  void gather_boxes() {
    for (const AggregateSpec& spec : sample.model.aggregates) {
      Box& box = box_named(spec.name);
      if (box.members++ == 0) box.spec = &spec;
      box_of.push_back(&box);
    }
    for (const Load& load : sample.loads) {
      Box& box = box_named(load.aggregate->name);
      if (box.load == nullptr) box.load = &load;
    }
    for (const GrowingQueue& queue : sample.run.growing) box_named(queue.aggregate).grows = true;
    if (!sample.run.deadlock) return;
    for (const std::string& name : sample.run.deadlock->aggregates) box_named(name).is_deadlocked = true;
  }

  // The few busiest, and then whatever is nearest to them along the links.
  std::set<const Box*> boxes_to_draw() {
    std::multimap<const Box*, const Box*> neighbours;
    for (const LinkSpec& link : sample.model.links) {
      if (!link.to || boxes.size() <= most_boxes) continue;
      neighbours.emplace(box_of[link.from.aggregate], box_of[link.to->aggregate]);
      neighbours.emplace(box_of[link.to->aggregate], box_of[link.from.aggregate]);
    }
    std::set<const Box*> chosen;
    std::vector<const Box*> in_order;
    const auto choose = [&](const Box* box, std::size_t limit) {
      if (chosen.size() < limit && chosen.insert(box).second) in_order.push_back(box);
    };
    for (const auto& [name, box] : boxes) {
      if (box.is_deadlocked) choose(&box, most_boxes);
    }
    for (const Load& load : sample.loads) choose(&box_named(load.aggregate->name), 3);
    auto spare = boxes.begin();
    for (std::size_t visited = 0; chosen.size() < std::min(most_boxes, boxes.size()); ++visited) {
      while (visited == in_order.size()) choose(&(spare++)->second, most_boxes);
      const auto [first, last] = neighbours.equal_range(in_order[visited]);
      for (auto entry = first; entry != last; ++entry) choose(entry->second, most_boxes);
    }
    return chosen;
  }

  GraphNotes::OnAggregate note_on(const Box& box) const {
    const bool is_bottleneck = box.load != nullptr && box.load == sample.bottleneck() && !sample.run.deadlock;
    std::vector<std::string> lines;
    if (box.members > 1) lines.push_back(show_count(box.members) + " members");
    if (box.load != nullptr) {
      lines.push_back((box.members > 1 ? "up to " : "") + percent(box.load->utilization) + " busy");
      if (box.load->waiting >= 0.05 && box.members == 1)
        lines.push_back(rounded(box.load->waiting) + " waiting");
    }
    if (is_bottleneck) lines.emplace_back("BOTTLENECK");
    if (box.is_deadlocked) lines.emplace_back("DEADLOCK");
    if (box.grows) lines.emplace_back("QUEUE GROWS");
    return {fmt::format("{}", fmt::join(lines, "\n")),
            fill_for(box.load != nullptr ? box.load->utilization : 0,
                     is_bottleneck || box.grows || box.is_deadlocked)};
  }

  void draw_boxes(const std::set<const Box*>& chosen) {
    for (auto& [name, box] : boxes) {
      if (!chosen.contains(&box)) continue;
      box.place = model.aggregates.size();
      model.aggregates.push_back({.name = name,
                                  .type = brief(box.spec->type, 40),
                                  .command = box.spec->command,
                                  .attach = box.spec->attach});
      notes.aggregates[*box.place] = note_on(box);
    }
  }

  std::vector<Arrow> gather_arrows() const {
    using Ends = std::tuple<std::uint32_t, std::string_view, std::optional<std::uint32_t>, std::string_view>;
    std::map<Ends, std::size_t> known;
    std::set<std::string_view> heard;
    for (const coordinator::AggregateResult& aggregate : sample.run.aggregates) heard.insert(aggregate.name);
    std::vector<Arrow> arrows;
    for (std::size_t index = 0; index < sample.model.links.size(); ++index) {
      const LinkSpec& link = sample.model.links[index];
      const std::optional<std::uint32_t> from = box_of[link.from.aggregate]->place;
      const std::optional<std::uint32_t> to = link.to ? box_of[link.to->aggregate]->place : std::nullopt;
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
      if (index < sample.run.link_signals.size()) arrow.signals += sample.run.link_signals[index];
      if (!heard.contains(sample.model.aggregates[link.from.aggregate].name)) arrow.is_counted = false;
    }
    return arrows;
  }

  void draw_arrows(std::vector<Arrow> arrows) {
    std::ranges::stable_sort(arrows, std::greater(), &Arrow::signals);
    arrows_left_out = arrows.size() - std::min(arrows.size(), most_arrows);
    arrows.resize(arrows.size() - arrows_left_out);
    for (const Arrow& arrow : arrows) {
      const double share =
          static_cast<double>(arrow.signals) / std::max(1.0, static_cast<double>(arrows[0].signals));
      if (arrow.is_counted) {
        notes.links[model.links.size()] = {"  " + show_count(arrow.signals) + "  ",
                                           0.5 + 2.2 * std::sqrt(share)};
      }
      model.links.push_back(arrow.link);
    }
  }

  const Sample& sample;
  bool folds;
  Boxes boxes;
  std::vector<const Box*> box_of;  // For each of the sample's aggregates.
  std::size_t arrows_left_out = 0;
  Model model;
  GraphNotes notes;
};

}  // namespace

Html flow_graph(const Sample& sample, std::optional<Graphviz>& graphviz, std::size_t bytes) {
  try {
    if (!graphviz) graphviz.emplace();
    const ReducedGraph graph(sample);
    // to_dot hands every name to dot as plain text, which dot escapes.
    const std::string svg = graphviz->draw(graph.dot());
    if (svg.size() > bytes) throw Error("it would make this page too large; aggsim graph prints it");
    return Html(
        R"(<figure class="graph"><div class="scroll">{}</div><figcaption class="note">{}</figcaption></figure>)",
        Html::trusted(svg), graph.caption());
  } catch (const Error& error) {
    return Html(R"(<p class="missing">The graph is not drawn: {}.</p>)", error.what());
  }
}

}  // namespace aggsim::report
