#pragma once

#include <unordered_map>

#include "coordinator/experiment/mean.hpp"

namespace aggsim::coordinator {

// Sums up runs, and keeps none of them.
class Estimator {
 public:
  explicit Estimator(std::size_t scenario_count) : scenarios(scenario_count) {}

  // A run is paired with the first scenario's latest, if that is of the same replication.
  void add(std::size_t scenario, const RunResult& run);

  Estimate estimate_of(std::size_t scenario, const Precision& precision) const;
  std::vector<StatisticEstimate> estimates_of(std::size_t scenario) const;

 private:
  struct Figure {
    const char* name;
    Mean value;
    Mean difference;
    std::optional<double> latest;
  };
  struct Statistic {
    std::size_t order;  // Of first appearance.
    std::size_t aggregate_name_size;
    int line;
    Figures::Kind kind;
    bool of_durations = false;
    std::uint64_t latest_replication = 0;
    std::vector<Figure> figures;
    std::string unit;
  };
  using Statistics = std::unordered_map<std::string, Statistic>;

  static void add_figures(const Figures& figures, const Statistic* partner, Statistic& statistic);

  std::vector<Statistics> scenarios;
};

}  // namespace aggsim::coordinator
