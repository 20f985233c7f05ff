#include "tools/report/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "coordinator/results/summary.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// Notes the statistic's estimate in one scenario, and begins the curve if this is its first.
void add_point(std::optional<Curve>& curve, const ExperimentResult& experiment, std::size_t scenario,
               const StatisticEstimate& statistic, std::string_view figure) {
  const FigureEstimate* point = figure_of(statistic, figure);
  if (point == nullptr || !point->value.estimate) return;
  if (!curve) {
    const Figures::Kind kind =
        point->name == std::string_view("count") ? Figures::Kind::count : statistic.kind;
    curve = Curve{&statistic, point->name, std::vector<const FigureEstimate*>(experiment.scenarios.size()),
                  Scale(statistic.name, kind, statistic.of_durations,
                        experiment.scenarios[scenario].model.clock.unit, statistic.unit)};
  }
  curve->points[scenario] = point;
}

// A sort key: the most informative statistic has the lowest.
auto interest_of(const Curve& curve) {
  const Figures::Kind kind = curve.statistic->kind;
  const bool is_wait = kind == Figures::Kind::tally && last_word(curve.statistic->name) == "wait";
  const double size = curve.points.size() > 1 ? curve.range() : *curve.points[0]->value.estimate;
  const int tier = kind == Figures::Kind::tally ? 0 : kind == Figures::Kind::level ? 1 : 2;
  return std::tuple(!curve.varies(), kind != Figures::Kind::output, !is_wait, is_wait ? -size : 0, tier);
}

// Interleaves the families: the most informative member of each comes before the second of any.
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

// Levels that never fall, and in some scenario rise again and again, such as the energy used so far.
std::set<std::string> running_meters(const ExperimentResult& experiment) {
  std::set<std::string> rising;
  std::set<std::string> falling;
  for (const ScenarioResult& scenario : experiment.scenarios) {
    if (!scenario.sample) continue;
    each_statistic(*scenario.sample, [&](const std::string& name, const Figures& figures) {
      const Series& series = figures.series;
      if (series.empty() || names_queue(name)) return;
      const auto falls = [](const Figures::Stretch& one, const Figures::Stretch& next) {
        return next.min < one.max;
      };
      if (std::ranges::adjacent_find(series, falls) != series.end() || figures.last < figures.max) {
        falling.insert(name);
      } else if (series.size() > 3) {
        rising.insert(name);
      }
    });
  }
  std::erase_if(rising, [&](const std::string& name) { return falling.contains(name); });
  return rising;
}

std::set<std::string, std::less<>> solvers_of(const ExperimentResult& experiment) {
  std::set<std::string, std::less<>> names;
  for (const ScenarioResult& scenario : experiment.scenarios) {
    if (!scenario.sample) continue;
    for (const AggregateResult& aggregate : scenario.sample->aggregates) {
      if (aggregate.is_solver()) names.insert(aggregate.name);
    }
  }
  return names;
}

}  // namespace

bool is_significant(const Estimate& difference) {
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

bool Curve::varies() const {
  if (points.front() == nullptr) return range() > 0;
  return std::ranges::any_of(
      points, [](const FigureEstimate* point) { return point && is_significant(point->difference); });
}

bool Curve::has_intervals() const {
  return std::ranges::any_of(points, [](const FigureEstimate* point) { return point && point->value.low; });
}

Comparison::Comparison(const ExperimentResult& result) : experiment(result), layout(result) {
  std::vector<std::string_view> names;
  for (std::size_t scenario = 0; scenario < result.scenarios.size(); ++scenario) {
    for (const StatisticEstimate& statistic : result.scenarios[scenario].statistics) {
      auto& found = by_name[statistic.name];
      if (found.empty()) names.emplace_back(statistic.name);
      found.emplace_back(scenario, &statistic);
    }
  }
  std::vector<std::optional<Curve>> curves;
  curves.reserve(names.size());
  const std::set<std::string> meters = running_meters(result);
  for (const std::string_view name : names)
    curves.push_back(curve_of(name, meters.contains(std::string(name)) ? "last" : ""));
  all = in_order_of_interest(std::move(curves));
  const std::set<std::string, std::less<>> solvers = solvers_of(result);
  std::ranges::stable_partition(all, [&](const Curve& curve) {
    const std::string_view name = curve.statistic->name;
    return !solvers.contains(name.substr(0, name.rfind('.')));
  });
}

std::optional<Curve> Comparison::curve_of(std::string_view statistic, std::string_view figure) const {
  std::optional<Curve> curve;
  const auto found = by_name.find(statistic);
  if (found == by_name.end()) return curve;
  for (const auto& [scenario, estimate] : found->second)
    add_point(curve, experiment, scenario, *estimate, figure);
  return curve;
}

std::vector<Curve> Comparison::other_figures(const Curve& curve) const {
  std::vector<Curve> curves;
  for (const FigureEstimate& figure : curve.statistic->figures) {
    if (figure.name == curve.figure) continue;
    if (std::optional<Curve> other = curve_of(curve.statistic->name, figure.name))
      curves.push_back(std::move(*other));
  }
  return curves;
}

}  // namespace aggsim::report
