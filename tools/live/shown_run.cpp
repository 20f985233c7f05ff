#include "tools/live/shown_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coordinator/common/text_format.hpp"
#include "coordinator/model/entity_names.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::live {

using namespace coordinator;

ShownRun::ShownRun(const Model& of_model, const report::FoldedGraph& folded, const RunMonitor::Status& now)
    : model(of_model), graph(folded), status(now), frame(*now.frame) {
  if (const std::optional<Deadlock>& found = deadlock()) {
    for (const std::string& name : found->aggregates) {
      if (const std::optional<std::uint32_t> index = aggregate_named(model, name)) marks[*index] = "deadlock";
    }
  }
  for (const std::uint32_t aggregate : status.failure.aggregates) marks[aggregate] = "failed";
}

std::vector<std::size_t> ShownRun::links_from(std::uint32_t aggregate,
                                              std::optional<std::uint32_t> output) const {
  const auto sender = [](const LinkSpec& link) { return link.from.aggregate; };
  std::vector<std::size_t> found;
  for (const LinkSpec& link : std::ranges::equal_range(model.links, aggregate, {}, sender)) {
    const std::size_t index = &link - model.links.data();
    if (!output || status.outline->link_outputs[index] == *output) found.push_back(index);
  }
  return found;
}

std::vector<NamedFigures> ShownRun::statistics_of(std::uint32_t aggregate) const {
  const std::vector<NamedFigures>& seen = frame.aggregates[aggregate].statistics;
  if (!status.result || status.result->ending == Ending::failed) return seen;
  const std::vector<AggregateResult>& all = status.result->aggregates;
  const auto found = std::ranges::lower_bound(all, name_of(aggregate), {}, &AggregateResult::name);
  if (found == all.end() || found->name != name_of(aggregate)) return seen;
  std::map<std::string_view, const Figures*> earlier;
  for (const NamedFigures& statistic : seen) earlier[statistic.name] = &statistic.figures;
  std::vector<NamedFigures> statistics = found->statistics;
  for (NamedFigures& statistic : statistics) {
    if (const auto same = earlier.find(statistic.name); same != earlier.end())
      statistic.figures.series = same->second->series;
  }
  return statistics;
}

const std::optional<Deadlock>& ShownRun::deadlock() const {
  return status.result && status.result->ending != Ending::failed ? status.result->deadlock : frame.deadlock;
}

std::string_view ShownRun::mark_of(std::uint32_t aggregate) const {
  const auto found = marks.find(aggregate);
  return found != marks.end() ? found->second : "";
}

std::string ShownRun::show(Duration duration) const {
  const double count = model.clock.unit.count(duration);
  const std::string unit = model.clock.unit.name();
  const std::string number = count >= 1e6 || count < 1 ? show_value(count) : fmt::format("{:.7g}", count);
  return number + (unit.find(' ') == std::string::npos ? " " : " × ") + unit;
}

std::string ShownRun::show(std::uint32_t aggregate, const AggregateView::Value& value) const {
  if (!value.number) return report::brief(value.text);
  const std::string& unit = outputs_of(aggregate)[value.output].unit;
  return show_value(*value.number) + (unit.empty() ? "" : " " + report::brief(unit, 20));
}

Html ShownRun::button(std::string_view name, std::string_view label) {
  return Html(R"(<button type="button" class="name" data-choose="{}">{}</button>)", name,
              report::brief(label.empty() ? name : label));
}

Html ShownRun::entity_button(std::uint64_t id) const {
  const std::string name = entity_name(model, id);
  return (id & loans::no_entity_bit) != 0 ? Html("{}", name) : button(name);
}

Html ShownRun::receiver_buttons(std::span<const std::size_t> links) const {
  constexpr std::size_t most_named = 4;
  std::vector<Html> names;
  for (const std::size_t index : links.first(std::min(links.size(), most_named))) {
    const std::optional<PortRef>& to = model.links[index].to;
    names.push_back(
        !to ? Html("run.stop")
            : Html("{}{}", button(name_of(to->aggregate)), to->port == "in" ? "" : "." + to->port));
  }
  return joined(names, links.size());
}

std::string show_value(double number) {
  if (!std::isfinite(number) || std::fabs(number) >= 1e15) return fmt::format("{:.4g}", number);
  if (std::fabs(number) < 1000) return fmt::format("{:.4g}", number + 0.0);
  return (number < 0 ? "-" : "") + show_count(std::llround(std::fabs(number)));
}

Html joined(const std::vector<Html>& parts, std::size_t total) {
  Html all;
  for (const Html& part : parts) all.add(all.empty() ? "{}" : ", {}", part);
  if (total > parts.size()) all.add(" and {} more", show_count(total - parts.size()));
  return all;
}

Html titled_table(std::string_view title, const std::vector<std::string>& headings, const Html& rows,
                  std::string_view note) {
  if (rows.empty()) return {};
  Html head;
  for (const std::string& heading : headings) head.add("<th>{}</th>", heading);
  return Html(
      R"(<div class="part"><h3>{}</h3><p class="note">{}</p><div class="scroll"><table><thead><tr>{}</tr>)"
      "</thead><tbody>{}</tbody></table></div></div>",
      title, note, head, rows);
}

}  // namespace aggsim::live
