#include "tools/report/flow.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cmath>
#include <set>

#include "coordinator/common/text_format.hpp"
#include "coordinator/model/graph.hpp"
#include "tools/report/folded_graph.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// Above these limits, only the busiest part of the graph is drawn.
constexpr std::size_t most_boxes = 30;
constexpr std::size_t most_arrows = 80;

// What the run found at one box.
struct BoxFindings {
  const Load* load = nullptr;  // The highest.
  bool grows = false;
  bool is_deadlocked = false;
};

struct ArrowFlow {
  const LinkSpec* link;
  std::uint64_t signals = 0;
  bool is_counted = true;  // False if a sender gave no results.
};

// One hue, darker with more load, so that it survives colour blindness and a grey printer. style.css selects
// the box that stands out by its colour.
const char* fill_for(double utilization, bool stands_out) {
  if (stands_out) return "#f79a3e";
  return utilization >= 0.7 ? "#fdd7ae" : utilization >= 0.4 ? "#feeedb" : "";
}

// The part of the model's graph that is drawn, with its annotations.
class ReducedGraph {
 public:
  explicit ReducedGraph(const Sample& sample)
      : sample(sample), graph(sample.model), findings(graph.boxes().size()) {
    gather_findings();
    part = graph.part_around(first_boxes(), most_boxes);
    for (std::uint32_t place = 0; place < part.boxes.size(); ++place)
      notes.aggregates[place] =
          note_on(findings[part.boxes[place]], graph.boxes()[part.boxes[place]].members.size());
    draw_arrows(gather_flows());
  }

  std::string dot() const { return to_dot(part.model, {}, notes); }

  std::string caption() const {
    std::string text =
        "An arrow gives the signals that it carried in the whole run, and is thicker for more. A darker box "
        "is "
        "busier.";
    const std::size_t boxes = graph.boxes().size();
    if (boxes < sample.model.aggregates.size()) {
      text += " A box with [*] in its name, or inside such a frame, stands for all like members.";
    }
    if (part.boxes.size() < boxes) {
      text += fmt::format(" Only the busiest and their neighbours are drawn: {} of {} boxes are left out.",
                          show_count(boxes - part.boxes.size()), show_count(boxes));
    }
    if (arrows_left_out > 0)
      text += " Left out: " + count_of(arrows_left_out, "arrow") + " with the least flow.";
    return text;
  }

 private:
  std::size_t box_named(const std::string& aggregate) const { return graph.box_named(aggregate).value_or(0); }

  void gather_findings() {
    for (const Load& load : sample.loads) {
      BoxFindings& box = findings[box_named(load.aggregate->name)];
      if (box.load == nullptr) box.load = &load;
    }
    for (const GrowingQueue& queue : sample.run.growing) findings[box_named(queue.aggregate)].grows = true;
    if (!sample.run.deadlock) return;
    for (const std::string& name : sample.run.deadlock->aggregates)
      findings[box_named(name)].is_deadlocked = true;
  }

  // Those of a deadlock, and the few busiest.
  std::vector<std::size_t> first_boxes() const {
    std::vector<std::size_t> first;
    for (std::size_t box = 0; box < findings.size(); ++box) {
      if (findings[box].is_deadlocked) first.push_back(box);
    }
    for (const Load& load : sample.loads) {
      if (first.size() >= 3) break;
      if (const std::size_t box = box_named(load.aggregate->name); std::ranges::count(first, box) == 0)
        first.push_back(box);
    }
    return first;
  }

  GraphNotes::OnAggregate note_on(const BoxFindings& box, std::size_t members) const {
    const bool is_bottleneck = box.load != nullptr && box.load == sample.bottleneck() && !sample.run.deadlock;
    std::vector<std::string> lines;
    if (members > 1) lines.push_back(show_count(members) + " members");
    if (box.load != nullptr) {
      lines.push_back((members > 1 ? "up to " : "") + percent(box.load->utilization) + " busy");
      if (box.load->waiting >= 0.05 && members == 1) lines.push_back(rounded(box.load->waiting) + " waiting");
    }
    if (is_bottleneck) lines.emplace_back("BOTTLENECK");
    if (box.is_deadlocked) lines.emplace_back("DEADLOCK");
    if (box.grows) lines.emplace_back("QUEUE GROWS");
    return {fmt::format("{}", fmt::join(lines, "\n")),
            fill_for(box.load != nullptr ? box.load->utilization : 0,
                     is_bottleneck || box.grows || box.is_deadlocked)};
  }

  std::vector<ArrowFlow> gather_flows() const {
    std::set<std::string_view> heard;
    for (const coordinator::AggregateResult& aggregate : sample.run.aggregates) heard.insert(aggregate.name);
    std::vector<ArrowFlow> flows;
    for (const FoldedGraph::Arrow& arrow : part.arrows) {
      ArrowFlow& flow = flows.emplace_back(&arrow.link);
      for (const std::size_t index : arrow.links) {
        if (index < sample.run.link_signals.size()) flow.signals += sample.run.link_signals[index];
        if (!heard.contains(sample.model.aggregates[sample.model.links[index].from.aggregate].name))
          flow.is_counted = false;
      }
    }
    return flows;
  }

  void draw_arrows(std::vector<ArrowFlow> arrows) {
    std::ranges::stable_sort(arrows, std::greater(), &ArrowFlow::signals);
    arrows_left_out = arrows.size() - std::min(arrows.size(), most_arrows);
    arrows.resize(arrows.size() - arrows_left_out);
    for (const ArrowFlow& arrow : arrows) {
      const double share =
          static_cast<double>(arrow.signals) / std::max(1.0, static_cast<double>(arrows[0].signals));
      if (arrow.is_counted) {
        notes.links[part.model.links.size()] = {"  " + show_count(arrow.signals) + "  ",
                                                0.5 + 2.2 * std::sqrt(share)};
      }
      part.model.links.push_back(*arrow.link);
    }
  }

  const Sample& sample;
  FoldedGraph graph;
  std::vector<BoxFindings> findings;  // For each of its boxes.
  FoldedGraph::Part part;
  std::size_t arrows_left_out = 0;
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
