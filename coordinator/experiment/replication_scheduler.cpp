#include "coordinator/experiment/replication_scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/outputs.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_warnings = 30;
constexpr std::size_t most_waiting_aggregates = 10'000;

std::string with_label(const ScenarioResult& scenario) {
  return scenario.label.empty() ? "" : " with " + printable(scenario.label);
}

}  // namespace

ReplicationScheduler::ReplicationScheduler(const Plan& asked, ExperimentResult& target, std::size_t sampled)
    : plan(asked),
      result(target),
      scenarios(target.scenarios.size()),
      samples(sampled),
      estimator(scenarios),
      averages(sampled),
      end(asked.most_replications * scenarios) {
  if (result.scenarios.front().model.goal) selection.emplace(result.scenarios);
  if (plan.precisions.empty()) end = plan.replications * scenarios;
  std::size_t largest = 1;
  for (const ScenarioResult& scenario : result.scenarios)
    largest = std::max(largest, scenario.model.aggregates.size());
  most_ahead = std::max(2 * plan.jobs, most_waiting_aggregates / largest);
}

bool ReplicationScheduler::given_up(std::size_t scenario) const {
  return result.scenarios[scenario].failures.size() >= limits::failures;
}

ReplicationScheduler::Task ReplicationScheduler::task_of(std::uint64_t run) const {
  return run < round_start ? Task{run % scenarios, run / scenarios} : round[run - round_start];
}

std::optional<std::uint64_t> ReplicationScheduler::claim() {
  claimed = std::max(claimed, counted);
  while (claimed < end && claimed < counted + most_ahead) {
    const std::uint64_t run = claimed++;
    if (!given_up(task_of(run).scenario)) return run;
  }
  return std::nullopt;
}

void ReplicationScheduler::enter(std::uint64_t run, RunResult outcome) {
  if (run < counted || run >= end) return;
  waiting.emplace(run, std::move(outcome));
  count_waiting();
}

void ReplicationScheduler::count_waiting() {
  while (counted < end) {
    auto next = waiting.extract(counted);
    if (!given_up(task_of(counted).scenario)) {
      if (!next) return;
      count(counted, next.mapped());
    }
    ++counted;
    if (round.empty() && counted % scenarios == 0 && counted / scenarios >= plan.replications) {
      judge_precision();
      first_stage = counted / scenarios;
    }
    if (counted == end && plan.decides) begin_round();
  }
  waiting.clear();
}

// Those that are behind catch up first, since only the replications that two have in common compare them.
void ReplicationScheduler::begin_round() {
  if (!selection) return;
  const auto tried = [&](std::size_t at) {
    return result.scenarios[at].replications + result.scenarios[at].failures.size();
  };
  std::vector<std::size_t> open = selection->judge_sequentially(first_stage).open;
  std::erase_if(open, [&](std::size_t at) { return tried(at) >= plan.most_replications; });
  if (open.empty()) return;
  const std::uint64_t least = tried(std::ranges::min(open, {}, tried));
  const std::uint64_t target =
      std::min(least + std::max<std::uint64_t>(2, least / 8), plan.most_replications);
  round.clear();
  for (std::uint64_t replication = least; replication < target; ++replication) {
    for (const std::size_t scenario : open) {
      if (replication >= tried(scenario)) round.push_back({scenario, replication});
    }
  }
  // Runs that were claimed for a precision, and are not needed, keep their numbers.
  skipped += std::max(claimed, counted) - counted;
  round_start = counted = std::max(claimed, counted);
  end = round_start + round.size();
  waiting.clear();
}

void ReplicationScheduler::count(std::uint64_t run, RunResult& outcome) {
  const std::size_t index = task_of(run).scenario;
  ScenarioResult& scenario = result.scenarios[index];
  if (outcome.ending == Ending::failed) {
    scenario.failures.push_back({outcome.replication, outcome.error,
                                 traced_replication_command(plan, scenario, outcome.replication),
                                 outcome.suspects});
    return;
  }
  estimator.add(index, outcome);
  if (selection) selection->add(index, outcome);
  if (index < samples) averages[index].add(outcome);
  note_warnings(run, outcome);
  ++scenario.replications;
  if (outcome.deadlock && scenario.deadlocked++ == 0) {
    scenario.first_deadlock = outcome.deadlock;
    scenario.first_deadlocked = outcome.replication;
  }
  if (!outcome.growing.empty() && scenario.growing++ == 0) scenario.first_growing = outcome.growing.front();
  if (!outcome.examined) ++unexamined;
  if (result.advice.empty()) result.advice = outcome.advice;
  if (run < samples) scenario.sample = std::move(outcome);
}

void ReplicationScheduler::note_warnings(std::uint64_t run, const RunResult& outcome) {
  for (const std::string& text : outcome.warnings) {
    std::string kind = text;
    std::erase_if(kind, [](char c) { return (c >= '0' && c <= '9') || c == ','; });
    if (const auto known = std::ranges::find(warnings, kind, &Warning::kind); known != warnings.end()) {
      if (std::exchange(known->latest_run, run) != run) ++known->other_runs;
    } else if (warnings.size() < most_warnings) {
      const std::string where = with_label(result.scenarios[task_of(run).scenario]);
      warnings.push_back({kind, text, fmt::format("replication {}{}", outcome.replication + 1, where), run});
    }
  }
}

// How many times wider the interval is than was asked for.
double ReplicationScheduler::excess(std::size_t scenario, const Precision& precision) const {
  const Estimate found = estimator.estimate_of(scenario, precision);
  if (!found.high) return INFINITY;
  const double half_width = *found.high - *found.estimate;
  if (half_width == 0) return 0;
  return half_width / (precision.half_width * (precision.relative ? std::fabs(*found.estimate) : 1));
}

void ReplicationScheduler::judge_precision() {
  worst_excess = 0;
  for (const Precision& precision : plan.precisions) {
    for (std::size_t scenario = 0; scenario < scenarios; ++scenario) {
      if (!given_up(scenario)) worst_excess = std::max(worst_excess, excess(scenario, precision));
    }
  }
  if (worst_excess <= 1) end = counted;
}

std::uint64_t ReplicationScheduler::expected() const {
  if (!round.empty()) return end - skipped;
  // An interval narrows with the square root of the number of replications.
  const double needed = static_cast<double>(counted) * worst_excess * worst_excess;
  const auto runs = static_cast<std::uint64_t>(std::min(static_cast<double>(end), needed));
  return std::min(end, std::max({runs, plan.replications * scenarios, entered() + 1}));
}

void ReplicationScheduler::warn_of_imprecision() {
  for (const Precision& precision : plan.precisions) {
    std::size_t worst = 0;
    for (std::size_t scenario = 1; scenario < scenarios; ++scenario) {
      if (excess(scenario, precision) > excess(worst, precision)) worst = scenario;
    }
    const double times = excess(worst, precision);
    if (times <= 1) continue;
    result.ending = ExperimentResult::Ending::imprecise;
    const Estimate found = estimator.estimate_of(worst, precision);
    const std::string state =
        found.high ? fmt::format("it is {} ± {}, and a higher --max-replications would narrow that",
                                 show_number(found.estimate), show_number(*found.high - *found.estimate))
                   : fmt::format("only {} of them had that figure", found.n);
    result.warnings.push_back(fmt::format("--precision {} was not reached{} in {}: {}",
                                          printable(precision.typed), with_label(result.scenarios[worst]),
                                          count_of(first_stage, "replication"), state));
  }
}

void ReplicationScheduler::conclude_goal() {
  if (!selection) return;
  Selection::Verdict verdict =
      plan.decides ? selection->judge_sequentially(first_stage) : selection->judge_once();
  for (std::size_t index = 0; index < scenarios; ++index)
    result.scenarios[index].standing = std::move(verdict.standings[index]);
  result.choice = std::move(verdict.choice);
  if (!plan.decides || verdict.open.empty() || !enough()) return;
  result.ending = ExperimentResult::Ending::imprecise;
  result.warnings.push_back(fmt::format(
      "--decide did not settle the choice in {}; raise --max-replications, or the goal's `indifference`",
      count_of(plan.most_replications, "replication")));
}

void ReplicationScheduler::close() {
  for (auto& [run, outcome] : waiting) {
    if (!given_up(task_of(run).scenario)) count(run, outcome);
  }
  for (const Warning& warning : warnings) {
    const std::string others =
        warning.other_runs > 0 ? ", and the like in " + count_of(warning.other_runs, "other run") : "";
    result.warnings.push_back(fmt::format("{} (in {}{})", warning.text, warning.first_place, others));
  }
  if (unexamined > 0) {
    result.warnings.push_back(count_of(unexamined, "run was", "runs were") +
                              " saved by an earlier version, which did not examine each for deadlock and "
                              "growing queues; --overwrite makes them again");
  }
  if (enough()) warn_of_imprecision();
  conclude_goal();
  std::set<std::string> names;
  for (std::size_t index = 0; index < scenarios; ++index) {
    result.scenarios[index].statistics = estimator.estimates_of(index);
    for (const StatisticEstimate& statistic : result.scenarios[index].statistics)
      names.insert(statistic.name);
    if (index < samples) result.scenarios[index].mean_series = averages[index].means();
    if (!result.scenarios[index].failures.empty()) result.ending = ExperimentResult::Ending::failed;
  }
  for (std::string& warning : absent_class_warnings(result.scenarios.front().model, names))
    result.warnings.push_back(std::move(warning));
  if (!enough()) result.ending = ExperimentResult::Ending::interrupted;
}

}  // namespace aggsim::coordinator
