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
  // Of a level in an experiment: its mean over each of some equal parts of the time up to `until`, or else to
  // the run's end. NaN where it has none; a single value if all are equal.
  std::vector<float> profile;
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

  // Then its figures tell of the method, and not of the model.
  bool is_solver() const { return type == "solver"; }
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

// What one run wrote into one record, apart from the rows.
struct RecordPart {
  // The headings of its cells. The first `given` are in every row; the rest are attributes that came later.
  std::vector<std::string> columns;
  std::size_t given = 0;
  bool follows_first_entity = false;    // For its columns.
  std::vector<std::string> unfilled;    // Attributes that were asked for, and that no entity had.
  std::vector<std::string> attributes;  // Some that were not asked for, which may have been meant.
  std::uint64_t rows = 0;
  bool is_ascii = true;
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
  bool finished_by_driver = false;    // That counts as a stop.
  bool fell_idle = false;             // Nothing was left to do, also if it went on to `until`.
  std::string error;                  // Why it failed.
  std::vector<std::string> suspects;  // The aggregates that may have caused that.
  Time end;                           // Global model time.
  double machine_seconds = 0;
  double coordinator_seconds = 0;           // Processor time that went to synchronising and routing.
  std::optional<double> worst_lag_seconds;  // Of a run paced by the wall clock.
  std::uint64_t events = 0;
  std::uint64_t signals = 0;
  std::uint64_t round_trips = 0;
  std::uint32_t restarts = 0;
  std::uint32_t on_shared_memory = 0;  // Of its hosts.
  bool is_watched = false;             // Then some of those round trips were for the live page.
  bool keeps_series = true;            // False if series and histograms were gathered only for that page.

  // In order of name. A failed or interrupted run lacks those whose host was gone, or too busy to answer.
  std::vector<AggregateResult> aggregates;
  std::vector<HostResult> hosts;
  std::vector<std::uint64_t> link_signals;  // For each of Model::links, in the whole run.
  std::vector<std::string> warnings;
  std::string advice;  // On its speed.
  std::optional<Deadlock> deadlock;
  std::vector<GrowingQueue> growing;   // The fastest first.
  bool examined = true;                // For those two. A run that release 0.1.0 saved was not.
  std::vector<NamedFigures> outputs;   // The model's, as "run.cost".
  std::vector<RecordPart> records;     // For each of the model's, if they were written.
  std::vector<NamedFigures> recorded;  // Series of the recorded numbers, as "rooms: house[0].temperature".
  std::size_t profile_parts = 0;       // 0 if it has no profiles.
};

// Whether its statistics are those of a run that failed, and so depend on how far each host had come.
inline bool is_partial(const RunResult& run) {
  return run.ending == Ending::failed && !run.aggregates.empty();
}

// The figure that a statistic's name alone stands for.
inline const char* main_figure_of(Figures::Kind kind) {
  return kind == Figures::Kind::count ? "count" : kind == Figures::Kind::output ? "value" : "mean";
}

// What that figure is measured in, or nothing.
inline std::string unit_of(std::string_view figure, bool of_durations, const std::string& own_unit,
                           Unit clock_unit) {
  if (figure == "count") return "";
  return of_durations ? clock_unit.name() : own_unit;
}

// The start of a warning that is about machine time, and not about the results.
inline constexpr std::string_view speed_warning = "most of the machine time went to";

// "until", as the JSON has it.
const char* name_of(Ending ending);

// Calls `visit(name, value)` for each figure that a statistic of its kind has, in the order of the JSON.
template <class Visit>
void each_figure(const Figures& figures, const Visit& visit) {
  if (figures.kind == Figures::Kind::output) return visit("value", figures.last);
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
