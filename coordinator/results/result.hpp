#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/figures.hpp>
#include <aggsim/setting.hpp>
#include <optional>
#include <string>
#include <vector>

namespace aggsim::coordinator {

struct NamedFigures {
  std::string name;
  Figures figures;
};

struct AggregateResult {
  std::string name;
  std::string type;
  int line = 0;  // In the top model file, by which people's tables are ordered.
  Time local_time;
  std::uint64_t events = 0;
  std::uint64_t condition_tests = 0;
  double machine_seconds = 0;
  std::uint64_t postponed = 0;  // By a fixed step.
  Duration longest_postponement;
  bool has_step = false;
  std::vector<NamedFigures> statistics;
};

// Where one process's machine time went.
struct HostResult {
  struct Wait {
    std::uint32_t host;  // An index into RunResult::hosts.
    double seconds;
  };

  std::string name;
  std::string machine;
  std::uint64_t windows = 0;
  double working_seconds = 0;  // From each Advance to its Report.
  std::vector<Wait> waits;     // For others' signals, or for them to take its own.
};

enum class Ending { until, stop, idle, interrupted, failed };

// All that one run found.
struct RunResult {
  std::string model;
  std::uint64_t seed = 1;
  std::uint64_t replication = 0;
  std::vector<Setting> parameters;
  Clock clock;

  Ending ending = Ending::failed;
  std::string error;  // Why it failed.
  Time end;           // Global model time.
  double machine_seconds = 0;
  double coordinator_seconds = 0;           // Processor time that went to synchronising and routing.
  std::optional<double> worst_lag_seconds;  // Of a run paced by the wall clock.
  std::uint64_t events = 0;
  std::uint64_t signals = 0;
  std::uint64_t round_trips = 0;

  // In order of name. A failed run has none, and an interrupted one lacks those that were too busy to answer.
  std::vector<AggregateResult> aggregates;
  std::vector<HostResult> hosts;
  std::vector<std::uint64_t> link_signals;  // For each of Model::links, in the whole run.
  std::vector<std::string> warnings;
};

// "until", as the JSON has it.
const char* name_of(Ending ending);

// Calls `visit(name, value)` for each figure that a statistic of its kind has, in the order of the JSON.
template <class Visit>
void each_figure(const Figures& figures, const Visit& visit) {
  if (figures.kind != Figures::Kind::level) visit("count", std::optional(static_cast<double>(figures.count)));
  if (figures.kind == Figures::Kind::count) return;
  visit("mean", figures.mean);
  if (figures.kind == Figures::Kind::tally) visit("stddev", figures.stddev);
  visit("min", figures.min);
  visit("max", figures.max);
  if (figures.kind == Figures::Kind::level) return visit("last", figures.last);
  visit("p50", figures.p50);
  visit("p95", figures.p95);
}

}  // namespace aggsim::coordinator
