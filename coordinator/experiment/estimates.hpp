#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"

// What an experiment found.
namespace aggsim::coordinator {

// A mean over replications, with its 95% Student t interval.
struct Estimate {
  std::uint64_t n = 0;              // The replications that had this figure.
  std::optional<double> estimate;   // Absent if n is 0.
  std::optional<double> low, high;  // Absent if n is below 2.
};

struct FigureEstimate {
  const char* name;  // "mean", as each_figure gives it.
  Estimate value;
  // This scenario's minus the first one's, paired by replication. Its n is 0 in the first scenario.
  Estimate difference;
};

struct StatisticEstimate {
  std::string name;  // "barber.wait".
  Figures::Kind kind = Figures::Kind::count;
  bool of_durations = false;
  std::vector<FigureEstimate> figures;  // In the order of each_figure.
};

struct FailedReplication {
  std::uint64_t replication = 0;  // From 0, as in RunOptions. People count from 1.
  std::string error;
  std::string command;  // Runs it alone, in a shell.
};

// One point of the grid.
struct ScenarioResult {
  std::vector<std::string> swept;  // Its value of each of ExperimentResult::sweeps, as typed.
  std::string label;               // "barbers=2, pace=fast"; empty without a sweep.
  Model model;
  std::uint64_t replications = 0;  // Those that ended well, on which the estimates rest.
  // Aggregates in the order of the model file, and each one's statistics in their own order.
  std::vector<StatisticEstimate> statistics;
  std::vector<FailedReplication> failures;  // In order of replication.
  // Of those replications, how many ended in a deadlock, and how many had a queue that grew without bound.
  std::uint64_t deadlocked = 0;
  std::uint64_t growing = 0;
  std::optional<Deadlock> first_deadlock;
  std::uint64_t first_deadlocked = 0;  // Its replication, from 0.
  std::optional<GrowingQueue> first_growing;
  // Its first replication, with series and histograms. Absent if that failed or did not run, and in all but
  // the first scenarios of a very large grid.
  std::optional<RunResult> sample;
};

// Whether its waits and ages mean what they seem to, so that it may be recommended.
inline bool is_sound(const ScenarioResult& scenario) {
  return scenario.deadlocked == 0 && scenario.growing == 0;
}

struct Sweep {
  std::string parameter;
  std::vector<std::string> values;  // As typed.
};

// What --precision asks for: an interval that reaches no further than this either side of its estimate.
struct Precision {
  std::string statistic;  // "barber.wait".
  std::string figure;     // "mean".
  double half_width = 0;
  bool relative = false;  // `half_width` is then a fraction of the estimate.
  std::string typed;      // "barber.wait=5%".
};

struct ExperimentResult {
  enum class Ending {
    complete,
    imprecise,  // The cap on replications came before the precision.
    failed,     // Some replications did, and the estimates lack them.
    interrupted
  };

  std::vector<Sweep> sweeps;
  std::vector<Precision> precisions;
  std::vector<ScenarioResult> scenarios;  // At least one. The last sweep varies fastest.
  Ending ending = Ending::complete;
  std::string error;    // What interrupted it, unless the user did.
  std::string command;  // Repeats the experiment, in a shell.
  double machine_seconds = 0;
  std::uint64_t resumed = 0;  // Runs that were read from the folder, not made again.
  std::vector<std::string> warnings;
  std::string advice;  // On its speed.
};

}  // namespace aggsim::coordinator
