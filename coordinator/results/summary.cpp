#include "coordinator/results/summary.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/deadlock.hpp"

namespace aggsim::coordinator {
namespace {

using Row = std::vector<std::string>;
using Aggregates = std::vector<const AggregateResult*>;

constexpr std::size_t most_rows = 100;
constexpr std::size_t most_local_clocks = 5;

std::string show_time(Unit unit, Time time) {
  // Whole units read better than ten digits, where they are exact.
  const double count = unit.count(time);
  return unit.show(count >= 1000 || count == 0 ? time.since_start()
                                               : unit.times_exactly(std::stold(show_number(count))));
}

std::string headline(const RunResult& result) {
  const std::string time = result.clock.unit.show(result.end);
  switch (result.ending) {
    case Ending::until:
      return "ran until " + time;
    case Ending::stop:
      return (result.finished_by_driver ? "finished by its driver, at " : "stopped at its goal, at ") + time;
    case Ending::idle:
      return "had nothing left to do at " + time;
    case Ending::interrupted:
      return "interrupted at " + time + "; these are the results so far";
    case Ending::failed:
      break;
  }
  return "failed at " + time;
}

Row row_of(const std::string& name, const Figures& figures, Unit unit) {
  Row row{"  " + name};
  if (figures.kind != Figures::Kind::level) row.push_back(show_count(figures.count));
  if (figures.kind == Figures::Kind::tally) {
    for (const auto& value :
         {figures.mean, figures.stddev, figures.min, figures.p50, figures.p95, figures.max}) {
      row.push_back(show_number(value));
    }
    row.push_back(figures.of_durations ? unit.name() : figures.unit);
  } else if (figures.kind == Figures::Kind::level) {
    for (const auto& value : {figures.mean, figures.min, figures.max, figures.last})
      row.push_back(show_number(value));
    row.push_back(figures.unit);
  }
  return row;
}

std::string table_of(Figures::Kind kind, Row heading, const Aggregates& aggregates, Unit unit) {
  std::vector<Row> rows{std::move(heading)};
  std::size_t left_out = 0;
  for (const AggregateResult* aggregate : aggregates) {
    for (const auto& [name, figures, profile] : aggregate->statistics) {
      if (figures.kind != kind) continue;
      if (rows.size() > most_rows) {
        ++left_out;
      } else {
        rows.push_back(row_of(aggregate->name + "." + name, figures, unit));
      }
    }
  }
  if (rows.size() == 1) return "";
  return align(rows) +
         (left_out > 0 ? fmt::format("  and {} more, which --json shows\n", show_count(left_out)) : "") +
         "\n";
}

std::string outputs_of(const RunResult& result) {
  if (result.outputs.empty()) return "";
  std::vector<Row> rows{{"Outputs", ""}};
  for (const NamedFigures& output : result.outputs)
    rows.push_back({"  " + output.name, show_number(output.figures.last)});
  return align(rows) + "\n";
}

std::string local_clocks(const Aggregates& aggregates, Unit unit) {
  const auto show = [&](const AggregateResult* one) {
    return one->name + " " + show_time(unit, one->local_time);
  };
  if (aggregates.size() > most_local_clocks) {
    const auto [earliest, latest] = std::ranges::minmax(aggregates, {}, &AggregateResult::local_time);
    return fmt::format("from {} to {}", show(earliest), show(latest));
  }
  std::string text;
  for (const AggregateResult* aggregate : aggregates) text += (text.empty() ? "" : ", ") + show(aggregate);
  return text;
}

std::optional<Row> step_row(const Aggregates& aggregates, Unit unit) {
  if (std::ranges::none_of(aggregates, &AggregateResult::has_step)) return std::nullopt;
  std::uint64_t postponed = 0;
  for (const AggregateResult* aggregate : aggregates) postponed += aggregate->postponed;
  if (postponed == 0) return Row{"Fixed step", "postponed no event"};
  const AggregateResult& worst = *std::ranges::max(aggregates, {}, &AggregateResult::longest_postponement);
  return Row{"Fixed step", fmt::format("postponed {}, by at most {} (in {})",
                                       count_of(postponed, "event or input", "events and inputs"),
                                       show_time(unit, Time(worst.longest_postponement)), worst.name)};
}

std::string times_of(const RunResult& result, const Aggregates& aggregates) {
  const Clock& clock = result.clock;
  std::vector<Row> rows{{"Model time", clock.unit.show(result.end)}};
  if (clock.warmup > Time()) rows[0][1] += ", counted from the warm-up at " + clock.unit.show(clock.warmup);
  if (clock.origin) rows.push_back({"Real time", real_time(*clock.origin, result.end)});
  if (!aggregates.empty()) rows.push_back({"Local times", local_clocks(aggregates, clock.unit)});
  std::string processes = count_of(result.hosts.size(), "process", "processes");
  if (result.on_shared_memory > 0)
    processes += fmt::format(" ({} on shared memory)", result.on_shared_memory);
  rows.push_back(
      {"Machine time", fmt::format("{:.2f} s: {}, {}, {}, {}", result.machine_seconds, processes,
                                   count_of(result.events, "event"), count_of(result.signals, "signal"),
                                   count_of(result.round_trips, "round trip"))});
  if (result.restarts > 0) rows.back()[1] += ", " + count_of(result.restarts, "restart");
  if (result.worst_lag_seconds) {
    rows.push_back({"Worst lag", fmt::format("{:.3f} s behind the wall clock", *result.worst_lag_seconds)});
  }
  if (const std::optional<Row> row = step_row(aggregates, clock.unit)) rows.push_back(*row);
  return align(rows, 2) + (result.advice.empty() ? "" : "\n" + result.advice + "\n");
}

std::string deadlock_of(const RunResult& result) {
  if (!result.deadlock) return "";
  return fmt::format("It ended in a {}.\nWaits and ages below leave out those who are stuck.\n\n{}\n",
                     describe_deadlock(*result.deadlock, result.clock.unit),
                     deadlock_table(*result.deadlock, result.clock.unit));
}

}  // namespace

std::vector<const AggregateResult*> in_reading_order(const RunResult& result) {
  Aggregates all;
  all.reserve(result.aggregates.size());
  for (const AggregateResult& aggregate : result.aggregates) all.push_back(&aggregate);
  std::ranges::sort(all, [](const AggregateResult* a, const AggregateResult* b) {
    return a->line != b->line ? a->line < b->line : natural_less(a->name, b->name);
  });
  return all;
}

std::string summarise(const RunResult& result, const std::string& on_goal) {
  const Aggregates aggregates = in_reading_order(result);
  const Unit unit = result.clock.unit;
  return fmt::format("{} (seed {}) {}\n\n", printable(result.model), result.seed, headline(result)) +
         deadlock_of(result) + (on_goal.empty() ? "" : printable(on_goal) + "\n\n") + outputs_of(result) +
         table_of(Figures::Kind::tally, {"Tallies", "count", "mean", "stddev", "min", "p50", "p95", "max"},
                  aggregates, unit) +
         table_of(Figures::Kind::level, {"Levels", "mean", "min", "max", "last"}, aggregates, unit) +
         table_of(Figures::Kind::count, {"Counts", ""}, aggregates, unit) + times_of(result, aggregates);
}

}  // namespace aggsim::coordinator
