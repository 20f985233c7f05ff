#include "tools/live/growing_charts.hpp"

#include <algorithm>
#include <cmath>

#include "tools/live/activity.hpp"
#include "tools/report/charts.hpp"

namespace aggsim::live {
namespace {

using namespace coordinator;

constexpr std::size_t most_charts = 8;
constexpr std::size_t points_a_chart = 200;

// The time axis doubles whenever the run outgrows it, so that it stands still in between.
double axis_span(const ShownRun& run) {
  const Clock& clock = run.model.clock;
  const double now = clock.unit.count(run.frame.time);
  if (now <= 0) return 1;
  if (run.frame.is_last) return now;
  if (!clock.until) return std::exp2(std::ceil(std::log2(now)));
  const double until = clock.unit.count(*clock.until);
  return until * std::exp2(std::ceil(std::log2(now / until)));
}

std::vector<NamedFigures> series_of(const ShownRun& run, std::uint32_t aggregate) {
  std::vector<NamedFigures> all = run.statistics_of(aggregate);
  for (const AggregateView::Value& value : run.frame.aggregates[aggregate].values) {
    const RunOutline::Output& output = run.outputs_of(aggregate)[value.output];
    if (value.series.empty() || std::ranges::count(all, output.name, &NamedFigures::name) > 0) continue;
    all.push_back(
        {output.name,
         {.kind = Figures::Kind::level, .last = value.number, .series = value.series, .unit = output.unit}});
  }
  std::erase_if(all, [](const NamedFigures& one) { return one.figures.series.empty(); });
  return all;
}

}  // namespace

void write_charts(const ShownRun& run, std::uint32_t aggregate, bool only_main, JsonWriter& json) {
  std::vector<NamedFigures> all = series_of(run, aggregate);
  const std::string main = Activity(run, {&aggregate, 1}).main_series;
  const auto is_main = [&](const NamedFigures& one) { return one.name == main; };
  const auto is_always_zero = [&](const NamedFigures& one) {
    return std::ranges::all_of(one.figures.series,
                               [](const Figures::Stretch& row) { return row.min == 0 && row.max == 0; });
  };
  std::erase_if(all,
                [&](const NamedFigures& one) { return !is_main(one) && (only_main || is_always_zero(one)); });
  all.resize(std::min(all.size(), most_charts));
  const Clock& clock = run.model.clock;
  const report::TimeAxis axis{clock, clock.unit.count(run.frame.aggregates[aggregate].time), axis_span(run),
                              points_a_chart};
  for (const auto& [name, figures, profile] : all) {
    const report::Scale scale(name, figures.kind, false, clock.unit, figures.unit);
    json.begin_object();
    json.key("title").value(report::brief(run.name_of(aggregate) + "." + name));
    json.key("caption").value("now " + scale.show(figures.last) +
                              (figures.mean ? ", mean " + scale.show(figures.mean) : ""));
    json.key("numbers").raw(report::level_numbers(figures, scale, axis));
    json.end();
  }
}

}  // namespace aggsim::live
