#include "tools/live/drawing.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/model/graph.hpp"
#include "tools/live/activity.hpp"
#include "tools/report/graphviz.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr std::size_t most_boxes_drawn = 40;
constexpr std::size_t most_arrows_drawn = 100;

// These keep room for what the page writes in their place.
constexpr const char* box_placeholder = "000 waiting, 00 busy\n0";
constexpr const char* arrow_placeholder = "  00,000  ";

// A box that nothing leads to, if there is one.
std::size_t first_box(const Model& model, const report::FoldedGraph& graph) {
  std::vector<bool> is_fed(graph.boxes().size());
  for (const LinkSpec& link : model.links) {
    if (link.to) is_fed[graph.box_of(link.to->aggregate)] = true;
  }
  return (std::ranges::find(is_fed, false) - is_fed.begin()) % is_fed.size();
}

void write_box(const ShownRun& run, const report::FoldedGraph::Box& box, bool is_chosen, JsonWriter& json) {
  const Activity activity(run, box.members);
  json.begin_object();
  json.key("name").value(box.members.size() == 1 ? run.name_of(box.members.front()) : box.name);
  json.key("lines").begin_list();
  for (const std::string& line : activity.lines()) json.value(line);
  json.end();
  json.key("waiting").value(activity.waiting);
  json.key("utilization").value(activity.utilization);
  json.key("mark").value(activity.mark.empty() && activity.down > 0 ? "down" : activity.mark);
  json.key("chosen").raw(is_chosen ? "true" : "false");
  if (!activity.main_series.empty()) json.key("leader").value(run.name_of(activity.leader));
  json.end();
}

// The last value of an arrow's outputs, or their mean if it has several; nothing if they carry none.
std::string value_on(const ShownRun& run, const report::FoldedGraph::Arrow& arrow) {
  std::optional<AggregateView::Value> shown;
  std::uint32_t sender = 0;
  double sum = 0;
  double count = 0;
  for (const std::size_t link : arrow.links) {
    const std::uint32_t from = run.model.links[link].from.aggregate;
    const std::vector<AggregateView::Value>& values = run.frame.aggregates[from].values;
    const auto value =
        std::ranges::find(values, run.status.outline->link_outputs[link], &AggregateView::Value::output);
    if (value == values.end()) continue;
    if (!shown) shown = {value->output, value->number, report::brief(value->text, 16)};
    sender = count++ == 0 ? from : sender;
    sum += value->number.value_or(0);
  }
  if (shown && shown->number) shown->number = sum / count;
  return shown ? run.show(sender, *shown) : "";
}

void write_arrow(const ShownRun& run, const report::FoldedGraph::Arrow& arrow, bool is_chosen,
                 JsonWriter& json) {
  std::uint64_t signals = 0;
  bool carries_entities = false;
  for (const std::size_t link : arrow.links) {
    const std::uint32_t sender = run.model.links[link].from.aggregate;
    const std::uint32_t output = run.status.outline->link_outputs[link];
    signals += run.sent(sender, output);
    carries_entities = run.outputs_of(sender)[output].carries_entities;
  }
  const std::string value = carries_entities ? "" : value_on(run, arrow);
  json.begin_object();
  json.key("signals").value(signals);
  json.key("entities").raw(carries_entities ? "true" : "false");
  json.key("label").value(value.empty() ? show_count(signals) : "= " + value);
  json.key("chosen").raw(is_chosen ? "true" : "false");
  json.end();
}

}  // namespace

Drawing::Drawing(const Model& model, const report::FoldedGraph& graph, std::optional<std::size_t> centre)
    : part(graph.part_around({centre ? *centre : first_box(model, graph)}, most_boxes_drawn)) {
  arrows_left_out = part.arrows.size() - std::min(part.arrows.size(), most_arrows_drawn);
  part.arrows.resize(part.arrows.size() - arrows_left_out);
  for (const report::FoldedGraph::Arrow& arrow : part.arrows) part.model.links.push_back(arrow.link);
  try {
    // to_dot hands every name to dot as plain text, which dot escapes.
    picture = Html(
        R"(<figure class="graph"><div class="scroll">{}</div><figcaption class="note">{}</figcaption></figure>)",
        Html::trusted(report::Graphviz().draw(dot())), caption(model, graph));
  } catch (const Error& error) {
    picture = Html(R"(<p class="missing">The graph is not drawn: {}.</p>)", error.what());
  }
}

std::string Drawing::dot() const {
  GraphNotes notes;
  for (std::uint32_t box = 0; box < part.boxes.size(); ++box)
    notes.aggregates[box] = {.label = box_placeholder, .id = fmt::format("box{}", box)};
  for (std::size_t arrow = 0; arrow < part.arrows.size(); ++arrow)
    notes.links[arrow] = {.label = arrow_placeholder, .id = fmt::format("arrow{}", arrow)};
  return to_dot(part.model, {}, notes);
}

std::string Drawing::caption(const Model& model, const report::FoldedGraph& graph) const {
  std::string text =
      "Choose a box to look into it. An arrow gives the signals that it has carried, or after “=” its last "
      "value.";
  if (graph.boxes().size() < model.aggregates.size())
    text += " A box with [*] in its name, or inside such a frame, stands for all members of an array.";
  if (part.boxes.size() < graph.boxes().size()) {
    text += fmt::format(" Only {} of {} boxes are drawn; find another by its name to see those around it.",
                        show_count(part.boxes.size()), show_count(graph.boxes().size()));
  }
  if (arrows_left_out > 0) text += " Left out: " + count_of(arrows_left_out, "arrow") + ".";
  return text;
}

bool Drawing::has_box(std::size_t box) const { return std::ranges::binary_search(part.boxes, box); }

void Drawing::write_state(const ShownRun& run, const std::vector<std::uint32_t>& aggregates,
                          const std::vector<std::size_t>& links, JsonWriter& json) const {
  json.key("boxes").begin_list();
  for (const std::size_t box : part.boxes) {
    const auto is_in_box = [&](std::uint32_t aggregate) { return run.graph.box_of(aggregate) == box; };
    write_box(run, run.graph.boxes()[box], std::ranges::any_of(aggregates, is_in_box), json);
  }
  json.end();
  json.key("arrows").begin_list();
  for (const report::FoldedGraph::Arrow& arrow : part.arrows) {
    const auto is_chosen = [&](std::size_t link) { return std::ranges::binary_search(links, link); };
    write_arrow(run, arrow, std::ranges::any_of(arrow.links, is_chosen), json);
  }
  json.end();
}

}  // namespace aggsim::live
