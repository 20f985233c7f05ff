#include "coordinator/experiment/selection.hpp"

#include <catch2/catch.hpp>
#include <random>

namespace aggsim::coordinator {
namespace {

// The true means of a scenario's cost, and of a figure that must be at most 0.
struct Truth {
  double cost;
  double risk = -10;
};

// Replications with independent normal noise, which is the hardest case: shared streams only help.
class Trial {
 public:
  Trial(std::vector<Truth> true_means, bool constrained, std::uint64_t seed)
      : truths(std::move(true_means)), scenarios(truths.size()), random(seed) {
    Goal goal{.figure = "run.cost", .indifference = 0.5, .is_relative = false};
    if (constrained) goal.constraints.push_back({"run.risk", "<=", 0});
    for (ScenarioResult& scenario : scenarios) scenario.model.goal = goal;
  }

  // Looks after every replication, as often as can be.
  Choice decide() {
    Selection selection(scenarios);
    Selection::Verdict verdict = replicate_all(selection).judge_sequentially(first_stage);
    while (!verdict.open.empty()) {
      for (const std::size_t scenario : verdict.open) replicate(scenario, selection);
      verdict = selection.judge_sequentially(first_stage);
    }
    return verdict.choice;
  }

  Choice look_once() {
    Selection selection(scenarios);
    return replicate_all(selection).judge_once().choice;
  }

  std::uint64_t runs_of(std::size_t scenario) const { return scenarios[scenario].replications; }

 private:
  static constexpr std::uint64_t first_stage = 10;

  Selection& replicate_all(Selection& selection) {
    for (std::size_t run = 0; run < first_stage * truths.size(); ++run)
      replicate(run % truths.size(), selection);
    return selection;
  }

  void replicate(std::size_t scenario, Selection& selection) {
    RunResult run{.replication = scenarios[scenario].replications++};
    run.outputs = {
        {"run.cost", {.kind = Figures::Kind::output, .last = truths[scenario].cost + noise(random)}},
        {"run.risk", {.kind = Figures::Kind::output, .last = truths[scenario].risk + noise(random)}}};
    selection.add(scenario, run);
  }

  std::vector<Truth> truths;
  std::vector<ScenarioResult> scenarios;
  std::mt19937_64 random;
  std::normal_distribution<> noise;
};

constexpr std::uint64_t seeds = 400;

// The least favourable case: all the others are worse by just the indifference. The best is the fourth.
std::vector<Truth> slippage(std::size_t scenarios) {
  std::vector<Truth> truths(scenarios, {100.501});
  truths[3].cost = 100;
  return truths;
}

TEST_CASE("deciding picks the true best at least 95% of the time") {
  const std::size_t scenarios = GENERATE(4, 12);
  std::uint64_t right = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed)
    right += Trial(slippage(scenarios), false, seed).decide().best == 3 ? 1 : 0;
  CHECK(right >= seeds * 95 / 100);
}

TEST_CASE("so it does where cheaper scenarios just miss a constraint") {
  const std::vector<Truth> truths{{90, 0.4}, {91, 0.4}, {92, 0.4}, {100, -0.4}, {100.501, -0.4}, {100.501}};
  std::uint64_t right = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed)
    right += Trial(truths, true, seed).decide().best == 3 ? 1 : 0;
  CHECK(right >= seeds * 95 / 100);
}

TEST_CASE("after one look, the true best is the best or a rival at least 95% of the time") {
  std::uint64_t named = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const Choice choice = Trial(slippage(12), false, seed).look_once();
    named += choice.best == 3 || std::ranges::count(choice.rivals, 3) > 0 ? 1 : 0;
  }
  CHECK(named >= seeds * 95 / 100);
}

TEST_CASE(
    "scenarios that are equally good do not keep it from ending, and clearly worse ones get no more runs") {
  Trial trial({{100}, {100}, {120}}, false, 1);
  CHECK(trial.decide().rivals.empty());
  CHECK(trial.runs_of(0) < 1000);
  CHECK(trial.runs_of(2) == 10);
}

}  // namespace
}  // namespace aggsim::coordinator
