#pragma once

#include "tools/report/html.hpp"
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
  // Whether any scenario clearly differs from the first.
  bool moves() const;
  bool has_intervals() const;
};

// Whether a paired difference's interval leaves out 0; or, for lack of an interval, whether it is not 0.
bool is_clear(const coordinator::Estimate& difference);

// An experiment's statistics, each set side by side across its scenarios.
class Comparison {
 public:
  explicit Comparison(const coordinator::ExperimentResult& result);

  // The main figure of each statistic that has an estimate, the most telling first: see docs/report.md.
  const std::vector<Curve>& curves() const { return all; }
  // Absent if no scenario has an estimate of it. An empty `figure` is the main one.
  std::optional<Curve> curve_of(std::string_view statistic, std::string_view figure) const;

  // These need a sweep.
  Html chart_of(const Curve& curve) const;
  Html charts(std::size_t bytes) const;

  const coordinator::ExperimentResult& experiment;

 private:
  std::vector<Curve> all;
};

}  // namespace aggsim::report
