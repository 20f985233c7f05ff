#include "coordinator/experiment/summary.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <map>
#include <ranges>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/goal_text.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/results/classes.hpp"
#include "coordinator/results/deadlock.hpp"

namespace aggsim::coordinator {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t most_rows = 200;
constexpr std::size_t most_failures = 10;

// One figure of one statistic, through the scenarios.
struct Block {
  std::string statistic;
  std::string figure;
  std::string unit;
  Figures::Kind kind;
  bool asked_for = false;                    // By --precision, or by the goal.
  std::vector<const FigureEstimate*> found;  // For each scenario; null where it has no such statistic.

  bool is_always_zero() const {
    return std::ranges::all_of(found, [](const FigureEstimate* one) {
      return one == nullptr || (one->value.estimate == 0 && one->value.high.value_or(0) == 0);
    });
  }
};

bool is_asked_for(const std::string& statistic, const char* figure, const ExperimentResult& result) {
  if (const std::optional<Standing>& standing = result.scenarios.front().standing) {
    const FigureName name{statistic, figure};
    if (standing->objective.name == name ||
        std::ranges::count(standing->constraints, name, &Standing::Figure::name) > 0)
      return true;
  }
  return std::ranges::any_of(result.precisions, [&](const Precision& precision) {
    return precision.statistic == statistic && precision.figure == figure;
  });
}

// Each statistic's mean or count: those asked for, and then outputs, tallies, levels and counts.
std::vector<Block> blocks_of(const ExperimentResult& result) {
  std::vector<Block> blocks;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    const Unit unit = result.scenarios[index].model.clock.unit;
    for (const StatisticEstimate& statistic : result.scenarios[index].statistics) {
      for (const FigureEstimate& figure : statistic.figures) {
        const std::string_view name = figure.name;
        const bool asked_for = is_asked_for(statistic.name, figure.name, result);
        if (!asked_for && name != main_figure_of(statistic.kind)) continue;
        const auto [place, is_new] = places.try_emplace({statistic.name, name}, blocks.size());
        if (is_new) blocks.push_back({statistic.name, figure.name, "", statistic.kind, asked_for});
        Block& block = blocks[place->second];
        if (block.unit.empty()) block.unit = unit_of(name, statistic.of_durations, statistic.unit, unit);
        block.found.resize(result.scenarios.size());
        block.found[index] = &figure;
      }
    }
  }
  sort_classes(blocks, &Block::statistic);
  std::ranges::stable_sort(blocks, {}, [](const Block& block) {
    return std::tuple(!block.asked_for, block.kind != Figures::Kind::output,
                      block.kind == Figures::Kind::count, block.kind == Figures::Kind::level);
  });
  return blocks;
}

std::string title_of(const Block& block) {
  if (block.kind == Figures::Kind::output) return block.statistic;
  return fmt::format("{} {}{}", block.statistic, block.figure,
                     block.unit.empty() ? "" : " (" + block.unit + ")");
}

std::string interval_of(const Estimate& estimate) {
  return estimate.low ? show_number(estimate.low) + " to " + show_number(estimate.high) : "";
}

class EstimateTable {
 public:
  explicit EstimateTable(const ExperimentResult& experiment)
      : result(experiment),
        compares(result.scenarios.size() > 1),
        has_intervals(
            std::ranges::max(result.scenarios | std::views::transform(&ScenarioResult::replications)) > 1) {
    const char* interval = has_intervals ? "95% interval" : "";
    rows.push_back({"", "estimate", interval});
    if (compares) rows[0].insert(rows[0].end(), {"difference", interval});
    for (const Block& block : blocks_of(result)) add(block);
  }

  std::string text() const { return rows.size() > 1 ? align(rows) + "\n" + notes() : ""; }

 private:
  void add(const Block& block) {
    if (!block.asked_for && block.kind != Figures::Kind::tally && block.kind != Figures::Kind::output &&
        block.is_always_zero()) {
      always_zero.push_back(printable(block.statistic));
    } else if (rows.size() > most_rows) {
      ++left_out;
    } else if (result.sweeps.empty()) {
      add_row(title_of(block), block, 0);
    } else {
      rows.push_back({title_of(block)});
      for (std::size_t index = 0; index < block.found.size(); ++index)
        add_row("  " + result.scenarios[index].label +
                    (result.scenarios[index].deadlocked > 0 ? " (deadlock)" : ""),
                block, index);
    }
  }

  void add_row(const std::string& title, const Block& block, std::size_t scenario) {
    const FigureEstimate figure =
        block.found[scenario] != nullptr ? *block.found[scenario] : FigureEstimate{};
    Row row{title, show_number(figure.value.estimate), interval_of(figure.value)};
    if (compares) {
      const Estimate& difference = figure.difference;
      const bool is_clear = difference.low && (*difference.low > 0 || *difference.high < 0);
      has_mark = has_mark || is_clear;
      row.push_back(scenario > 0 ? show_number(difference.estimate) : "");
      row.push_back(interval_of(difference));
      row.emplace_back(is_clear ? "*" : "");
    }
    const ScenarioResult& whole = result.scenarios[scenario];
    if (const std::uint64_t all = whole.replications + whole.failures.size(); figure.value.n < all) {
      row.push_back(fmt::format("from {} of {}", figure.value.n, all));
      has_short_n = true;
    }
    rows.push_back(std::move(row));
  }

  std::string notes() const {
    std::string text;
    if (compares) {
      text += fmt::format("A difference is from {}, on the same random streams{}.\n",
                          printable(result.scenarios[0].label),
                          has_mark ? "; * marks one whose interval leaves out 0" : "");
    }
    if (!has_intervals) text += "One replication gives no interval; ask for more with --replications.\n";
    if (has_short_n) text += "\"from n of N\": only n of the N replications gave that figure.\n";
    if (!always_zero.empty()) text += "Always 0: " + list_names(always_zero, 6) + ".\n";
    return text + fmt::format("--json and --out give every figure{}.\n",
                              left_out > 0 ? ", and " + count_of(left_out, "more statistic") : "");
  }

  const ExperimentResult& result;
  bool compares;
  bool has_intervals;
  bool has_mark = false;
  bool has_short_n = false;
  std::vector<Row> rows;
  std::vector<std::string> always_zero;
  std::size_t left_out = 0;
};

std::string headline(const ExperimentResult& result) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  std::uint64_t failed = 0;
  for (const ScenarioResult& scenario : result.scenarios) {
    least = std::min(least, scenario.replications + scenario.failures.size());
    most = std::max(most, scenario.replications + scenario.failures.size());
    failed += scenario.failures.size();
  }
  const Model& model = result.scenarios[0].model;
  std::string text =
      fmt::format("{} (seed {}): {}{}", printable(model.name), model.seed,
                  least < most ? show_count(least) + " to " : "", count_of(most, "replication"));
  if (result.scenarios.size() > 1) text += " of each of " + count_of(result.scenarios.size(), "scenario");
  text += fmt::format(", in {:.2f} s", result.machine_seconds);
  if (result.resumed > 0) text += "; " + count_of(result.resumed, "run was", "runs were") + " already saved";
  if (result.ending == ExperimentResult::Ending::interrupted)
    text += "\nIt was interrupted; these are the results so far.";
  if (failed > 0)
    text += fmt::format("\n{} failed. The estimates rest on the others, and may be biased.",
                        count_of(failed, "run"));
  return text;
}

// The scenarios that had a deadlock or a growing queue, with the first deadlock in full.
std::string troubles_of(const ExperimentResult& result) {
  std::vector<Row> rows{{"", "deadlocked", "with a growing queue"}};
  std::size_t count = 0;
  const ScenarioResult* first = nullptr;
  for (const ScenarioResult& scenario : result.scenarios) {
    if (scenario.deadlocked + scenario.growing == 0) continue;
    if (first == nullptr && scenario.first_deadlock) first = &scenario;
    const auto share = [&](std::uint64_t part) {
      return fmt::format("{} of {}", show_count(part), show_count(scenario.replications));
    };
    if (++count <= most_failures)
      rows.push_back({"  " + (scenario.label.empty() ? "replications" : scenario.label),
                      share(scenario.deadlocked), share(scenario.growing)});
  }
  if (count == 0) return "";
  if (count > most_failures) rows.push_back({"  and " + count_of(count - most_failures, "more scenario")});
  std::string text =
      first != nullptr
          ? "Some runs ended in a deadlock. Their waits and ages leave out those who are stuck, so they look "
            "too good.\n"
          : "In some runs a queue grew without bound, so their waits depend on how long the run is.\n";
  text += align(rows) + "\n";
  if (first == nullptr || !first->first_deadlock) return text;
  const Unit unit = first->model.clock.unit;
  return text + fmt::format("Replication {}{} had a {}.\n{}\n", first->first_deadlocked + 1,
                            first->label.empty() ? "" : " with " + printable(first->label),
                            describe_deadlock(*first->first_deadlock, unit),
                            deadlock_table(*first->first_deadlock, unit));
}

std::string goal_paragraph(const ExperimentResult& result) {
  const GoalText goal = describe_goal(result);
  if (goal.headline.empty()) return "";
  std::string text =
      printable(goal.headline) + "\n" + (goal.certainty.empty() ? "" : printable(goal.certainty) + "\n");
  for (const std::string& other : goal.others) text += "  " + printable(other) + "\n";
  return text + "\n";
}

}  // namespace

std::string summarise(const ExperimentResult& result) {
  return headline(result) + "\n\n" + goal_paragraph(result) + troubles_of(result) +
         EstimateTable(result).text() + (result.advice.empty() ? "" : "\n" + result.advice + "\n");
}

std::string describe_failures(const ExperimentResult& result, const FailureAdvice& advise) {
  std::vector<std::string> lines;
  std::size_t count = 0;
  std::size_t given_up = 0;
  for (const ScenarioResult& scenario : result.scenarios) {
    const std::string with = scenario.label.empty() ? "" : " with " + printable(scenario.label);
    for (const FailedReplication& failure : scenario.failures) {
      if (++count > most_failures) continue;
      lines.push_back(fmt::format("aggsim: replication {}{}: {}\n  To repeat it: {}{}",
                                  failure.replication + 1, with, failure.error, failure.command,
                                  advise(scenario, failure)));
    }
    if (scenario.failures.size() >= limits::failures) ++given_up;
  }
  if (count > most_failures) {
    lines.push_back(fmt::format("aggsim: {} more failed; --json and --out list them all",
                                show_count(count - most_failures)));
  }
  if (given_up > 0) {
    lines.push_back(fmt::format("aggsim: {} given up after {} failures",
                                count_of(given_up, "scenario was", "scenarios were"), limits::failures));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace aggsim::coordinator
