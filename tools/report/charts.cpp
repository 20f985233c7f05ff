#include "tools/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coordinator/common/text_format.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::size_t most_points = 600;
constexpr std::size_t fewest_points = 40;
constexpr std::size_t bytes_a_point = 32;
// This many charts at the top of the page get the finest resolution that fits.
constexpr std::size_t leading_charts = 12;

void write_clock(const Clock& clock, JsonWriter& json) {
  json.key("clock").begin_object();
  json.key("unit").value(clock.unit.name());
  json.key("unitSeconds").value(clock.unit.one().seconds());
  json.key("warmup").value(clock.unit.count(clock.warmup));
  if (clock.origin) {
    json.key("originSeconds").value(clock.origin->since_epoch.seconds());
    json.key("dated").raw(clock.origin->has_date ? "true" : "false");
  }
  json.end();
}

std::string column_of(const Series& series, double Figures::Stretch::* member, double factor,
                      int digits = 7) {
  std::vector<double> numbers;
  numbers.reserve(series.size());
  for (const Figures::Stretch& stretch : series) numbers.push_back(stretch.*member * factor);
  return json_list(numbers, digits);
}

void write_mean(const MeanSeries& series, double factor, JsonWriter& json) {
  std::vector<double> means;
  std::vector<double> reaches;
  for (const MeanSeries::Part& part : series.parts) {
    means.push_back(part.mean * factor);
    reaches.push_back(part.half_width * factor);
  }
  json.key("replicated").begin_object();
  json.key("n").value(std::ranges::max(series.parts, {}, &MeanSeries::Part::n).n);
  json.key("end").value(series.end);
  json.key("mean").raw(json_list(means));
  json.key("reach").raw(json_list(reaches, 4));
  json.end();
}

std::string level_caption(const Figures& figures, const Scale& scale) {
  std::string text = fmt::format("from {} to {}", scale.show(figures.min), scale.show(figures.max));
  if (figures.mean) text = "mean " + scale.show(figures.mean) + ", " + text;
  if (ends_outside_range(figures))
    text += "; " + scale.show(figures.last) + " at the very end, which lasted no time";
  return text;
}

Html level_chart(const Sample& sample, const RunStatistic& measure, std::size_t points) {
  const Scale scale = sample.scale_of(measure);
  const std::string caption =
      (sample.scenario != nullptr ? "first replication: " : "") + level_caption(*measure.figures, scale);
  const TimeAxis axis{sample.run.clock, sample.end_of(measure), sample.span, points};
  return chart(measure.name, caption, level_numbers(*measure.figures, scale, axis, measure.mean));
}

Html tally_chart(const Sample& sample, const RunStatistic& measure) {
  const Figures& figures = *measure.figures;
  const Scale scale = sample.scale_of(measure);
  std::string text;
  JsonWriter json(text, 0);
  json.begin_object();
  json.key("kind").value("histogram");
  json.key("x").value(scale.axis());
  json.key("start").value(figures.histogram.start);
  json.key("width").value(figures.histogram.width);
  json.key("counts").raw(fmt::format("[{}]", fmt::join(figures.histogram.counts, ",")));
  json.key("mean").value(figures.mean);
  json.key("p95").value(figures.p95);
  json.key("suffix").value(scale.suffix());
  json.end();
  return chart(
      measure.name,
      fmt::format("{}{}, mean {}, 95% ≤ {}", sample.scenario != nullptr ? "first replication: " : "",
                  count_of(figures.count, "value"), scale.show(figures.mean), scale.show(figures.p95)),
      text);
}

}  // namespace

Html chart(std::string_view title, std::string_view caption, const std::string& json) {
  return Html(
      R"(<figure class="chart" data-chart="{}"><figcaption><b>{}</b> <span>{}</span></figcaption></figure>)",
      Html::whole(json), brief(title), caption);
}

std::string level_numbers(const Figures& figures, const Scale& scale, const TimeAxis& axis,
                          const MeanSeries* mean) {
  const Series series = figures.series.size() > 2 * axis.points
                            ? coarsen(figures.series, 0, axis.end, axis.points)
                            : figures.series;
  std::string text;
  JsonWriter json(text, 0);
  json.begin_object();
  json.key("kind").value("level");
  json.key("y").value(scale.axis());
  json.key("suffix").value(scale.suffix());
  write_clock(axis.clock, json);
  json.key("end").value(axis.end);
  json.key("span").value(axis.span);
  json.key("start").raw(column_of(series, &Figures::Stretch::start, 1, 9));
  json.key("mean").raw(column_of(series, &Figures::Stretch::mean, scale.factor()));
  if (std::ranges::any_of(series, [](const Figures::Stretch& one) { return one.min != one.max; })) {
    json.key("min").raw(column_of(series, &Figures::Stretch::min, scale.factor()));
    json.key("max").raw(column_of(series, &Figures::Stretch::max, scale.factor()));
  }
  if (figures.last) json.key("last").value(*figures.last * scale.factor());
  if (mean != nullptr) write_mean(*mean, scale.factor(), json);
  json.end();
  return text;
}

std::string json_list(std::span<const double> numbers, int digits) {
  std::string list = "[";
  for (const double number : numbers) {
    if (list.size() > 1) list += ',';
    list += std::isfinite(number) ? fmt::format("{:.{}g}", number, digits) : "null";
  }
  return list + "]";
}

Html first_chart(const Sample& sample, std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    const RunStatistic* measure = sample.find(name);
    if (measure == nullptr || measure->figures->max == 0) continue;
    if (Html found = chart_of(sample, *measure); !found.empty()) return found;
  }
  for (const RunStatistic& measure : sample.measures) {
    if (Html found = chart_of(sample, measure); !found.empty()) return found;
  }
  return {};
}

Html chart_of(const Sample& sample, const RunStatistic& measure) {
  if (!measure.figures->series.empty()) return level_chart(sample, measure, most_points);
  return measure.figures->histogram.counts.empty() ? Html() : tally_chart(sample, measure);
}

Html level_charts(const Sample& sample, std::size_t bytes) {
  const std::vector<const RunStatistic*> levels = sample.over_time();
  Listing listing(bytes, levels.size());
  for (std::size_t at = 0; at < levels.size(); ++at) {
    const std::size_t sharers =
        at < leading_charts ? std::min(levels.size(), 2 * leading_charts) : 2 * levels.size();
    const std::size_t points = std::clamp(bytes / bytes_a_point / sharers, fewest_points, most_points);
    if (!listing.add(level_chart(sample, *levels[at], points))) break;
  }
  return listing.as_cards();
}

Html tally_charts(const Sample& sample, std::size_t bytes) {
  std::vector<const RunStatistic*> tallies;
  for (const RunStatistic& measure : sample.measures) {
    if (!measure.figures->histogram.counts.empty()) tallies.push_back(&measure);
  }
  Listing listing(bytes, tallies.size());
  for (const RunStatistic* tally : tallies) {
    if (!listing.add(tally_chart(sample, *tally))) break;
  }
  return listing.as_cards();
}

}  // namespace aggsim::report
