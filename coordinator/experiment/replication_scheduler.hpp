#pragma once

#include <map>

#include "coordinator/experiment/estimator.hpp"
#include "coordinator/experiment/mean_series.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/experiment/selection.hpp"

namespace aggsim::coordinator {

// Takes an experiment's runs as they end, counts them in one fixed order, and decides when there are
// enough. So nothing that it finds depends on how the runs were scheduled. Run i is replication i / S of
// scenario i % S, until --decide goes on in rounds with some of the scenarios. It has no thread, process or
// clock.
class ReplicationScheduler {
 public:
  // The first replications of the first `sampled` scenarios are kept whole. Both references must last.
  ReplicationScheduler(const Plan& asked, ExperimentResult& target, std::size_t sampled);

  // The next run to make, unless enough is under way that it has to wait for `enter`.
  std::optional<std::uint64_t> claim();
  struct Task {
    std::size_t scenario;
    std::uint64_t replication;
  };
  // Of a run that has just been claimed.
  Task task_of(std::uint64_t run) const;
  // A run is ignored if it turned out not to be needed.
  void enter(std::uint64_t run, RunResult outcome);
  bool enough() const { return counted == end; }

  std::uint64_t entered() const { return counted - skipped + waiting.size(); }
  // How many runs it will take, as far as can be told.
  std::uint64_t expected() const;

  // Fills in the result, with the runs that have ended.
  void close();

 private:
  struct Warning {
    std::string kind;  // Its text without the numbers.
    std::string text;
    std::string first_place;
    std::uint64_t latest_run = 0;
    std::uint64_t other_runs = 0;
  };

  bool given_up(std::size_t scenario) const;
  void count_waiting();
  void count(std::uint64_t run, RunResult& outcome);
  void note_warnings(std::uint64_t run, const RunResult& outcome);
  double excess(std::size_t scenario, const Precision& precision) const;
  void judge_precision();
  void warn_of_imprecision();
  void begin_round();
  void conclude_goal();

  const Plan& plan;
  ExperimentResult& result;
  std::size_t scenarios;
  std::size_t samples;
  Estimator estimator;
  std::vector<SeriesAverage> averages;  // For each sampled scenario.
  std::optional<Selection> selection;
  std::uint64_t end;
  // The runs of --decide's current round, and the number of the first.
  std::vector<Task> round;
  std::uint64_t round_start = UINT64_MAX;
  std::uint64_t first_stage = 0;  // The replications that all scenarios got.
  std::uint64_t most_ahead;
  std::uint64_t claimed = 0;
  std::uint64_t counted = 0;
  std::uint64_t skipped = 0;
  std::uint64_t unexamined = 0;
  double worst_excess = 0;
  std::map<std::uint64_t, RunResult> waiting;  // For an earlier run to end.
  std::vector<Warning> warnings;
};

}  // namespace aggsim::coordinator
