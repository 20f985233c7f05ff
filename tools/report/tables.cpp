#include "tools/report/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "coordinator/common/text_format.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

using Headings = std::vector<std::string>;

// An array with fewer members than this gets no summary.
constexpr std::size_t smallest_family = 4;

constexpr const char* note_on_last =
    R"(<p class="note">The least and the greatest value of a level are of those that lasted some time. A value that is set at the very end lasts none, so the last may lie beyond them.</p>)";

Html row(std::string_view name, std::initializer_list<std::string> cells, const Html& first_cells = {}) {
  Html html(R"(<tr><th scope="row">{}</th>{})", brief(name), first_cells);
  for (const std::string& cell : cells) html.add("<td>{}</td>", cell);
  html.add("</tr>");
  return html;
}

Html bar_cell(double share, std::string_view label) {
  return Html(R"(<td class="share">{}</td>)", bar(share, label));
}

// A row for each item, up to the byte limit.
template <class Item, class MakeRow>
Html table_of(const std::vector<Item>& items, const Headings& headings, std::size_t bytes,
              const MakeRow& row_of) {
  Listing rows(bytes, items.size());
  for (const Item& item : items) {
    if (!rows.add(row_of(item))) break;
  }
  return rows.as_table(headings);
}

Html family_table(const Sample& sample, std::size_t bytes) {
  using Members = std::vector<const RunStatistic*>;
  std::map<std::string, std::size_t> places;
  std::vector<Members> families;
  for (const RunStatistic& measure : sample.measures) {
    if (!main_figure(*measure.figures)) continue;
    const auto [place, is_new] = places.emplace(family_of_statistic(measure.name), families.size());
    if (is_new) families.emplace_back();
    families[place->second].push_back(&measure);
  }
  std::erase_if(families, [](const Members& members) { return members.size() < smallest_family; });
  return table_of(
      families, {"Like members", "Members", "Lowest", "Average", "Highest", "Highest in"}, bytes,
      [&](const Members& members) {
        const auto figure = [](const RunStatistic* member) { return *main_figure(*member->figures); };
        const RunStatistic* highest = std::ranges::max(members, {}, figure);
        double sum = 0;
        for (const RunStatistic* member : members) sum += figure(member);
        const Scale scale = sample.scale_of(*highest);
        return row(family_of_statistic(highest->name),
                   {show_count(members.size()), scale.show(figure(std::ranges::min(members, {}, figure))),
                    scale.show(sum / static_cast<double>(members.size())), scale.show(figure(highest)),
                    brief(highest->aggregate->name)});
      });
}

Html figure_row(const Sample& sample, const RunStatistic& measure) {
  const Figures& all = *measure.figures;
  const Scale scale = sample.scale_of(measure);
  if (all.kind == Figures::Kind::count) return row(measure.name, {show_count(all.count)});
  if (all.kind == Figures::Kind::level) {
    return row(measure.name,
               {scale.show(all.mean), scale.show(all.min), scale.show(all.max), scale.show(all.last)});
  }
  return row(measure.name,
             {show_count(all.count), scale.show(all.mean), scale.show(all.stddev), scale.show(all.min),
              scale.show(all.p50), scale.show(all.p95), scale.show(all.max)});
}

Html figure_table(const Sample& sample, Figures::Kind kind, const Headings& headings, std::size_t bytes) {
  std::vector<const RunStatistic*> measures;
  for (const RunStatistic& measure : sample.measures) {
    if (measure.figures->kind == kind) measures.push_back(&measure);
  }
  return table_of(measures, headings, bytes,
                  [&](const RunStatistic* measure) { return figure_row(sample, *measure); });
}

Html estimate_row(const Curve& curve, const FigureEstimate& point, const ScenarioResult& scenario) {
  const std::string name =
      curve.statistic->name + (curve.statistic->figures.size() == 1 ? "" : ", " + std::string(curve.figure));
  if (curve.points.size() == 1) return row(name, {curve.scale.show(point.value), show_count(point.value.n)});
  const Html cells(is_significant(point.difference)
                       ? R"(<td class="text label">{}</td><td>{}</td><td><b>{}</b></td>)"
                       : R"(<td class="text label">{}</td><td>{}</td><td>{}</td>)",
                   brief(scenario.label, longest_label), curve.scale.show(point.value),
                   curve.scale.show(point.difference));
  return row(name, {show_count(point.value.n)}, cells);
}

Html estimate_table(const Comparison& comparison, const std::vector<Curve>& curves, const char* title,
                    std::size_t bytes) {
  const std::vector<ScenarioResult>& scenarios = comparison.experiment.scenarios;
  std::vector<std::pair<const Curve*, std::size_t>> points;
  for (const Curve& curve : curves) {
    for (std::size_t at = 0; at < scenarios.size(); ++at) {
      if (curve.points[at] != nullptr) points.emplace_back(&curve, at);
    }
  }
  const Headings headings =
      scenarios.size() == 1 ? Headings{title, "Estimate", "Replications"}
                            : Headings{title, "Scenario", "Estimate", "Against the first", "Replications"};
  return table_of(points, headings, bytes, [&](const auto& point) {
    return estimate_row(*point.first, *point.first->points[point.second], scenarios[point.second]);
  });
}

std::string show_seconds(double seconds) {
  if (seconds >= 1) return rounded(seconds) + " s";
  return fmt::format("{:.{}f} ms", 1000 * seconds, seconds < 0.01 ? 2 : 0);
}

// Pointers to the items, in descending order of `seconds`.
template <class Item>
std::vector<const Item*> slowest_first(const std::vector<Item>& items, double Item::* seconds) {
  std::vector<const Item*> order;
  order.reserve(items.size());
  for (const Item& item : items) order.push_back(&item);
  std::ranges::stable_sort(order, std::greater(), seconds);
  return order;
}

Html host_row(const HostResult& host, const RunResult& run) {
  double waited = 0;
  std::vector<std::string> causes;
  for (const HostResult::Wait* wait : slowest_first(host.waits, &HostResult::Wait::seconds)) {
    waited += wait->seconds;
    if (causes.size() < 2)
      causes.push_back(brief(run.hosts[wait->host].name, 60) + " (" + show_seconds(wait->seconds) + ")");
  }
  Html cells = bar_cell(host.working_seconds / run.machine_seconds, show_seconds(host.working_seconds));
  cells.add(R"(<td>{}</td><td class="text">{}</td>)", show_seconds(waited),
            causes.empty() ? "–" : fmt::format("{}", fmt::join(causes, ", ")));
  return row(host.machine.empty() ? host.name : host.name + " on " + host.machine, {show_count(host.windows)},
             cells);
}

}  // namespace

Html load_table(const Sample& sample, std::size_t bytes) {
  const Scale waits("wait", Figures::Kind::tally, true, sample.run.clock.unit);
  return table_of(sample.loads, {"Busiest first", "Utilisation", "Mean queue", "Mean wait"}, bytes,
                  [&](const Load& load) {
                    return row(
                        load.name,
                        {rounded(load.waiting) + (load.grows ? ", growing" : ""), waits.show(load.wait)},
                        bar_cell(load.utilization, percent(load.utilization)));
                  });
}

Html figure_tables(const Sample& sample, std::size_t bytes) {
  using enum Figures::Kind;
  const Html outputs =
      table_of(sample.run.outputs, {"Outputs", "Value"}, bytes / 20,
               [](const NamedFigures& one) { return row(one.name, {rounded(one.figures.last)}); });
  const bool needs_note = std::ranges::any_of(
      sample.measures, [](const RunStatistic& one) { return ends_outside_range(*one.figures); });
  return Html(
      "{}{}{}{}{}{}", outputs, family_table(sample, bytes / 10),
      figure_table(sample, tally,
                   {"Tallies", "Count", "Mean", "Std. dev.", "Least", "Median", "95% at most", "Greatest"},
                   bytes * 7 / 20),
      figure_table(sample, level, {"Levels", "Mean", "Least", "Greatest", "Last"}, bytes * 3 / 10),
      Html(needs_note ? note_on_last : ""), figure_table(sample, count, {"Counts", "Count"}, bytes * 2 / 10));
}

Html estimate_tables(const Comparison& comparison, std::size_t bytes) {
  std::vector<Curve> others;
  bool needs_note = false;
  for (const Curve& curve : comparison.curves()) {
    std::ranges::move(comparison.other_figures(curve), std::back_inserter(others));
    if (curve.statistic->kind != Figures::Kind::level) continue;
    const auto estimate = [&](const char* figure) {
      return figure_of(*curve.statistic, figure)->value.estimate;
    };
    needs_note =
        needs_note ||
        ends_outside_range({.min = estimate("min"), .max = estimate("max"), .last = estimate("last")});
  }
  const Html main = estimate_table(comparison, comparison.curves(), "Statistic", bytes * 2 / 3);
  return Html("{}{}{}", main, estimate_table(comparison, others, "Other figures", bytes - main.str().size()),
              Html(needs_note ? note_on_last : ""));
}

Html machine_tables(const RunResult& run, std::size_t bytes) {
  Html html("<p>The run took {}: {}, {}, {} and {}.</p>", show_seconds(run.machine_seconds),
            count_of(run.hosts.size(), "process", "processes"), count_of(run.events, "event"),
            count_of(run.signals, "signal"), count_of(run.round_trips, "round trip"));
  html += table_of(slowest_first(run.hosts, &HostResult::working_seconds),
                   {"Process", "Worked", "Waited", "Mostly for", "Round trips"}, bytes / 2,
                   [&](const HostResult* host) { return host_row(*host, run); });
  html += table_of(
      slowest_first(run.aggregates, &AggregateResult::machine_seconds),
      {"Aggregate", "Its own code", "Events"}, bytes / 2, [&](const AggregateResult* one) {
        return row(one->name, {show_count(one->events)},
                   bar_cell(one->machine_seconds / run.machine_seconds, show_seconds(one->machine_seconds)));
      });
  return html;
}

}  // namespace aggsim::report
