#pragma once

#include <string>
#include <vector>

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/results/series.hpp"
#include "tools/report/words.hpp"

namespace aggsim::report {

// One statistic of a run.
struct RunStatistic {
  std::string name;                               // "barber.wait".
  const coordinator::AggregateResult* aggregate;  // Null for a recorded signal.
  const Figures* figures;
  const coordinator::MeanSeries* mean = nullptr;  // Over the scenario's replications.
};

// The utilisation and queue of a station, a pool or a resource.
struct Load {
  std::string name;   // "barber", "shop.barbers", or with its kind "staff[nurse]".
  std::string place;  // The same without the kind: what its other statistics' names start with.
  const coordinator::AggregateResult* aggregate;
  double utilization;
  std::optional<double> waiting;  // The mean length of its queue.
  std::optional<double> wait;
  bool grows = false;
};

// One run, with its statistics sorted by importance.
struct Sample {
  // With a scenario, the loads are its estimates, and not those of this one replication.
  Sample(const coordinator::Model& of_model, const coordinator::RunResult& result,
         const coordinator::ScenarioResult* of_scenario = nullptr);

  // Null if there is none.
  const RunStatistic* find(std::string_view name) const;
  Scale scale_of(const RunStatistic& measure) const;
  // The first load, if it is high enough to count as a bottleneck.
  const Load* bottleneck() const;
  // Where its series ends, in clock units. In a failed run, each host may have reached a different time.
  double end_of(const RunStatistic& measure) const;
  // Recorded signals and levels that are not 0 throughout, in the order of their charts.
  std::vector<const RunStatistic*> over_time() const;

  const coordinator::Model& model;
  const coordinator::RunResult& run;
  const coordinator::ScenarioResult* scenario;
  std::vector<Load> loads;  // Those with a growing queue, and then the busiest, first.
  // By their aggregate's load, and then as in the model file. Each family, such as cell[*].work, has its
  // first member here before any has its second.
  std::vector<RunStatistic> measures;
  std::vector<RunStatistic> recorded;
  double span = 0;  // Of the time axis that its charts share, in clock units.
};

// Whether a level was set, at the very end, to a value outside the range of those that it held for some time.
inline bool ends_outside_range(const Figures& level) {
  return level.last && level.max && (level.last > level.max || level.last < level.min);
}

// The mean, or the total of a count.
std::optional<double> main_figure(const Figures& figures);
// Null if the statistic has no such figure. By default the one that main_figure gives.
const coordinator::FigureEstimate* figure_of(const coordinator::StatisticEstimate& statistic,
                                             std::string_view figure = {});

// The indices of at most `most` of `count` things, evenly spread from the first to the last.
std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t most);

}  // namespace aggsim::report
