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

// Entities that each wait for what only the others can give.
struct Deadlock {
  struct Member {
    std::string entity;  // "door #3": the third that `door` made.
    std::string holds;   // "crane, staff (doctor)".
    std::string waits_for;
    double since;  // In clock units.
  };

  double since = 0;  // When the first such set closed, in clock units.
  std::vector<std::string> aggregates;
  std::uint64_t stuck = 0;      // Its members, and all who wait behind them.
  std::uint64_t size = 0;       // Its members.
  std::vector<Member> members;  // The first few.
};

struct GrowingQueue {
  std::string aggregate;
  std::string level;
  double rate = 0;     // For each clock unit.
  double reached = 0;  // Its greatest length.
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
  bool fell_idle = false;  // Nothing was left to do, also if it went on to `until`.
  std::string error;       // Why it failed.
  Time end;                // Global model time.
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
  std::string advice;  // On its speed.
  std::optional<Deadlock> deadlock;
  std::vector<GrowingQueue> growing;  // The fastest first.
  bool examined = true;               // For those two. A run that release 0.1.0 saved was not.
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
