#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/model/model.hpp"
#include "coordinator/results/figure_names.hpp"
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
  std::string unit;                     // Of values that are no durations.
};

// A level or a recorded signal over time, as its mean over the replications.
struct MeanSeries {
  struct Part {
    std::uint64_t n = 0;  // The replications that had a value then.
    double mean = 0;
    double half_width = 0;  // Of its 95% interval, if n is 2 or more.
  };

  std::string name;
  double end = 0;           // In clock units.
  std::vector<Part> parts;  // Of equal length, from time 0.
  std::string unit;

  double start_of(std::size_t part) const {
    return end * static_cast<double>(part) / static_cast<double>(parts.size());
  }
};

enum class Meets : unsigned char { yes, no, undecided };

// How a scenario stands against the model's goal.
struct Standing {
  struct Figure {
    FigureName name;
    Estimate value;
    Meets meets = Meets::undecided;  // Of a constraint.
  };

  Meets meets = Meets::undecided;
  Figure objective;
  std::vector<Figure> constraints;  // For each of the goal's.
};

// The answer to the goal. Scenarios are given by their index.
struct Choice {
  std::optional<std::size_t> best;
  std::vector<std::size_t> rivals;
  bool sequential = false;  // Made by --decide.
};

struct FailedReplication {
  std::uint64_t replication = 0;  // From 0, as in RunOptions. People count from 1.
  std::string error;
  std::string command;  // Runs it alone, in a shell.
  std::vector<std::string> suspects;
};

// One point of the grid, or one row of a design.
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
  std::vector<MeanSeries> mean_series;  // Of those same scenarios.
  std::optional<Standing> standing;     // If the model has a goal.
};

// Whether its waits and ages mean what they seem to, so that it may be recommended.
inline bool is_sound(const ScenarioResult& scenario) {
  return scenario.deadlocked == 0 && scenario.growing == 0;
}

struct Sweep {
  std::string parameter;
  std::vector<std::string> values;  // As typed.
};

// The table of --scenarios.
struct Design {
  std::vector<std::string> parameters;
  std::vector<std::vector<std::string>> rows;  // A value for each parameter, as --set would take it.
  std::vector<std::string> names;              // For each row; empty if it has none.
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
    imprecise,  // The cap on replications came before the precision or the decision.
    failed,     // Some replications did, and the estimates lack them.
    interrupted
  };

  std::vector<Sweep>
      sweeps;  // The design's parameters with their distinct values, and then those of --sweep.
  std::vector<Precision> precisions;
  std::vector<ScenarioResult> scenarios;  // At least one. The last sweep varies fastest.
  Ending ending = Ending::complete;
  std::string error;    // What interrupted it, unless the user did.
  std::string command;  // Repeats the experiment, in a shell.
  double machine_seconds = 0;
  std::uint64_t resumed = 0;  // Runs that were read from the folder, not made again.
  std::vector<std::string> warnings;
  std::string advice;  // On its speed.
  Design design;
  std::optional<Choice> choice;  // If the model has a goal.
  std::string remedy;            // For `error`.
};

}  // namespace aggsim::coordinator
