#pragma once

#include <map>

#include "tools/report/layout.hpp"
#include "tools/report/sample.hpp"

namespace aggsim::report {

// One figure of one statistic, through all the scenarios.
struct Curve {
  const coordinator::StatisticEstimate* statistic;  // In the first scenario that has it.
  std::string_view figure;
  std::vector<const coordinator::FigureEstimate*> points;  // One a scenario; null where it has no estimate.
  Scale scale;

  // With no estimate where the scenario has none.
  coordinator::FigureEstimate at(std::size_t scenario) const {
    return points[scenario] != nullptr ? *points[scenario] : coordinator::FigureEstimate{};
  }
  // From its lowest estimate to its highest.
  double range() const;
  // Whether any scenario differs significantly from the first.
  bool varies() const;
  bool has_intervals() const;
};

// Whether a paired difference's interval excludes 0. With no interval, whether the difference is not 0.
bool is_significant(const coordinator::Estimate& difference);

// An experiment's statistics, each set side by side across its scenarios.
class Comparison {
 public:
  explicit Comparison(const coordinator::ExperimentResult& result);

  // The main figure of each statistic that has an estimate, the most informative first: see docs/report.md.
  // For a cumulative level, that is its last value.
  const std::vector<Curve>& curves() const { return all; }
  // Absent if no scenario has an estimate of it. An empty `figure` is the main one.
  std::optional<Curve> curve_of(std::string_view statistic, std::string_view figure) const;

  // The curves of its statistic's other figures.
  std::vector<Curve> other_figures(const Curve& curve) const;

  const coordinator::ExperimentResult& experiment;
  Layout layout;

 private:
  // For each statistic, the scenarios that have it.
  std::map<std::string_view, std::vector<std::pair<std::size_t, const coordinator::StatisticEstimate*>>>
      by_name;
  std::vector<Curve> all;
};

}  // namespace aggsim::report
