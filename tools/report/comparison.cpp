#include "tools/report/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <tuple>

#include "coordinator/results/columns.hpp"
#include "tools/report/charts.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::size_t most_lines = 7;  // As many as charts.js has colours and markers.
constexpr std::size_t most_compared_points = 100;

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

bool is_numeric(const Sweep& sweep) {
  return std::ranges::all_of(sweep.values,
                             [](const std::string& value) { return number_in(value).has_value(); });
}

// One swept parameter runs along a chart's axis, and each combination of the others is a line.
class Grid {
 public:
  explicit Grid(const ExperimentResult& experiment) : experiment(experiment) {
    const std::vector<Sweep>& sweeps = experiment.sweeps;
    const auto longest = std::ranges::max_element(
        sweeps, {}, [](const Sweep& sweep) { return std::tuple(sweep.values.size(), is_numeric(sweep)); });
    along = static_cast<std::size_t>(longest - sweeps.begin());
    for (auto later = longest + 1; later != sweeps.end(); ++later) stride *= later->values.size();
  }

  const Sweep& axis() const { return experiment.sweeps[along]; }
  std::size_t lines() const { return experiment.scenarios.size() / axis().values.size(); }
  std::size_t scenario_at(std::size_t line, std::size_t step) const {
    return (line / stride * axis().values.size() + step) * stride + line % stride;
  }
  std::string label_of(std::size_t line) const {
    std::vector<std::string> parts;
    for (std::size_t at = 0; at < experiment.sweeps.size(); ++at) {
      const std::string& value = experiment.scenarios[scenario_at(line, 0)].swept[at];
      if (at != along) parts.push_back(experiment.sweeps[at].parameter + "=" + value);
    }
    return brief(fmt::format("{}", fmt::join(parts, ", ")), 60);
  }

 private:
  const ExperimentResult& experiment;
  std::size_t along;
  std::size_t stride = 1;
};

void write_estimate(const Estimate& estimate, double factor, JsonWriter& json) {
  json.raw(json_list(std::array{estimate.estimate.value_or(NAN) * factor, estimate.low.value_or(NAN) * factor,
                                estimate.high.value_or(NAN) * factor}));
}

void write_line(const Curve& curve, const Grid& grid, std::size_t line, const std::vector<std::size_t>& steps,
                JsonWriter& json) {
  json.begin_object();
  json.key("label").value(grid.label_of(line));
  for (const auto member : {&FigureEstimate::value, &FigureEstimate::difference}) {
    const bool differences = member == &FigureEstimate::difference;
    json.key(differences ? "differences" : "values").begin_list();
    for (const std::size_t step : steps) {
      const std::size_t scenario = grid.scenario_at(line, step);
      Estimate estimate = curve.at(scenario).*member;
      if (differences && scenario == 0) estimate.estimate = 0;
      write_estimate(estimate, curve.scale.factor(), json);
    }
    json.end();
  }
  json.end();
}

// Notes the statistic's estimate in one scenario, and begins the curve if this is its first.
void add_point(std::optional<Curve>& curve, const ExperimentResult& experiment, std::size_t scenario,
               const StatisticEstimate& statistic, std::string_view figure) {
  const FigureEstimate* point = figure_of(statistic, figure);
  if (point == nullptr || !point->value.estimate) return;
  if (!curve) {
    const Figures::Kind kind =
        point->name == std::string_view("count") ? Figures::Kind::count : statistic.kind;
    curve = Curve{
        &statistic, point->name, std::vector<const FigureEstimate*>(experiment.scenarios.size()),
        Scale(statistic.name, kind, statistic.of_durations, experiment.scenarios[scenario].model.clock.unit)};
  }
  curve->points[scenario] = point;
}

// Less is more telling.
auto interest_of(const Curve& curve) {
  const Figures::Kind kind = curve.statistic->kind;
  const bool is_wait = kind == Figures::Kind::tally && last_word(curve.statistic->name) == "wait";
  const double size = curve.points.size() > 1 ? curve.range() : *curve.points[0]->value.estimate;
  const int tier = kind == Figures::Kind::tally ? 0 : kind == Figures::Kind::level ? 1 : 2;
  return std::tuple(!curve.moves(), !is_wait, is_wait ? -size : 0, tier);
}

// Each family of statistics has its most telling member first, before any has its second.
std::vector<Curve> in_order_of_interest(std::vector<std::optional<Curve>> curves) {
  std::vector<std::pair<decltype(interest_of(*curves[0])), Curve*>> ranked;
  for (std::optional<Curve>& curve : curves) {
    if (curve) ranked.emplace_back(interest_of(*curve), &*curve);
  }
  std::ranges::sort(ranked);
  std::map<std::string, std::size_t> members_seen;
  std::multimap<std::size_t, Curve*> by_turn;
  for (const auto& [interest, curve] : ranked) {
    by_turn.emplace(members_seen[family_of_statistic(curve->statistic->name)]++, curve);
  }
  std::vector<Curve> sorted;
  sorted.reserve(by_turn.size());
  for (const auto& [turn, curve] : by_turn) sorted.push_back(std::move(*curve));
  return sorted;
}

}  // namespace

bool is_clear(const Estimate& difference) {
  return difference.low ? *difference.low > 0 || *difference.high < 0 : difference.estimate.value_or(0) != 0;
}

double Curve::range() const {
  double low = INFINITY;
  double high = -low;
  for (const FigureEstimate* point : points) {
    if (point == nullptr) continue;
    low = std::min(low, *point->value.estimate);
    high = std::max(high, *point->value.estimate);
  }
  return high - low;
}

bool Curve::moves() const {
  if (points.front() == nullptr) return range() > 0;
  return std::ranges::any_of(
      points, [](const FigureEstimate* point) { return point && is_clear(point->difference); });
}

bool Curve::has_intervals() const {
  return std::ranges::any_of(points, [](const FigureEstimate* point) { return point && point->value.low; });
}

Comparison::Comparison(const ExperimentResult& result) : experiment(result) {
  std::map<std::string_view, std::size_t> places;
  std::vector<std::optional<Curve>> curves;
  for (std::size_t scenario = 0; scenario < result.scenarios.size(); ++scenario) {
    for (const StatisticEstimate& statistic : result.scenarios[scenario].statistics) {
      const auto [place, is_new] = places.emplace(statistic.name, curves.size());
      if (is_new) curves.emplace_back();
      add_point(curves[place->second], result, scenario, statistic, {});
    }
  }
  all = in_order_of_interest(std::move(curves));
}

std::optional<Curve> Comparison::curve_of(std::string_view statistic, std::string_view figure) const {
  std::optional<Curve> curve;
  for (std::size_t scenario = 0; scenario < experiment.scenarios.size(); ++scenario) {
    const std::vector<StatisticEstimate>& statistics = experiment.scenarios[scenario].statistics;
    const auto found = std::ranges::find(statistics, statistic, &StatisticEstimate::name);
    if (found != statistics.end()) add_point(curve, experiment, scenario, *found, figure);
  }
  return curve;
}

Html Comparison::chart_of(const Curve& curve) const {
  const Grid grid(experiment);
  const std::vector<std::size_t> lines = spread_over(grid.lines(), most_lines);
  const std::vector<std::size_t> steps = spread_over(grid.axis().values.size(), most_compared_points);
  const bool numeric = is_numeric(grid.axis());
  std::string text;
  JsonWriter json(text, 0);
  json.begin_object();
  json.key("kind").value("curve");
  json.key("x").value(brief(grid.axis().parameter, 60));
  json.key("y").value((curve.figure == "count" ? "" : std::string(curve.figure) + " ") + curve.scale.axis());
  json.key("at").begin_list();
  for (const std::size_t step : steps) {
    const std::string& value = grid.axis().values[step];
    numeric ? json.value(number_in(value)) : json.value(brief(value, 40));
  }
  json.end();
  json.key("lines").begin_list();
  for (const std::size_t line : lines) write_line(curve, grid, line, steps, json);
  json.end();
  json.end();

  std::string caption =
      std::string(curve.figure) + (curve.has_intervals() ? ", with 95% intervals" : " in one run");
  if (const std::size_t drawn = lines.size() * steps.size(); drawn < experiment.scenarios.size()) {
    caption += fmt::format("; {} of {} scenarios are drawn", show_count(drawn),
                           show_count(experiment.scenarios.size()));
  }
  return chart(curve.statistic->name, caption, text);
}

Html Comparison::charts(std::size_t bytes) const {
  const auto varies = [](const Curve& curve) { return curve.range() > 0; };
  Listing listing(bytes, std::ranges::count_if(all, varies));
  for (const Curve& curve : all) {
    if (varies(curve) && !listing.add(chart_of(curve))) break;
  }
  return listing.as_cards();
}

}  // namespace aggsim::report
