#include "coordinator/experiment/goal_text.hpp"

#include <fmt/format.h>

#include <aggsim/value.hpp>
#include <algorithm>
#include <cmath>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_named = 5;

std::string bound_of(const Constraint& constraint) {
  return fmt::format("{} {:.10g}", constraint.relation, constraint.bound);
}

class GoalWriter {
 public:
  GoalWriter(const ExperimentResult& experiment, const Choice& made) : result(experiment), choice(made) {
    for (const ScenarioResult& scenario : result.scenarios) {
      standings.push_back(scenario.standing.value_or(Standing()));
      goals.push_back(scenario.model.goal ? &*scenario.model.goal : nullptr);
    }
  }

  GoalText write() const {
    GoalText text = choice.best ? about_best(*choice.best) : about_none();
    add_others(choice.best ? choice.rivals : all_that_are(Meets::undecided),
               choice.best ? "rival" : "undecided scenario", text);
    std::vector<std::size_t> ruled_out = all_that_are(Meets::no);
    if (choice.best)
      std::erase_if(ruled_out, [&](std::size_t at) { return cost_of(at) >= cost_of(*choice.best); });
    // The dearest come nearest to meeting the constraints.
    std::ranges::stable_sort(ruled_out, std::greater(), [&](std::size_t at) { return cost_of(at); });
    add_others(ruled_out, "ruled-out scenario", text);
    return text;
  }

 private:
  std::string label_of(std::size_t at) const {
    return result.scenarios[at].label.empty() ? "the model" : result.scenarios[at].label;
  }

  // One with no estimate may be the cheapest.
  double cost_of(std::size_t at) const {
    const std::optional<double> value = standings[at].objective.value.estimate;
    if (!value) return std::numeric_limits<double>::lowest();
    return goals[at]->maximise ? -*value : *value;
  }

  std::vector<std::size_t> all_that_are(Meets meets) const {
    std::vector<std::size_t> found;
    for (std::size_t at = 0; at < standings.size(); ++at) {
      if (standings[at].meets == meets) found.push_back(at);
    }
    return found;
  }

  // "desk.wait.mean is 2.5 ± 0.3 min".
  std::string state_of(std::size_t at, const Standing::Figure& figure) const {
    const Estimate& value = figure.value;
    if (!value.estimate) return figure.name.text() + " has no value";
    std::string text = fmt::format("{} is {}", figure.name.text(), show_number(value.estimate));
    if (value.high > value.estimate)
      text += fmt::format(
          " ± {}", show_number(std::stod(fmt::format("{:.2g}", value.high.value_or(0) - *value.estimate))));
    const ScenarioResult& scenario = result.scenarios[at];
    const auto statistic =
        std::ranges::find(scenario.statistics, figure.name.statistic, &StatisticEstimate::name);
    if (statistic != scenario.statistics.end()) {
      const std::string unit =
          unit_of(figure.name.figure, statistic->of_durations, statistic->unit, scenario.model.clock.unit);
      if (!unit.empty()) text += " " + unit;
    }
    if (value.n == scenario.replications) return text;
    return fmt::format("{} (from {} of {})", text, show_count(value.n),
                       count_of(scenario.replications, "replication"));
  }

  bool lacks_figures(std::size_t at) const {
    const auto is_short = [&](const Standing::Figure& figure) {
      return figure.value.n < result.scenarios[at].replications;
    };
    return is_short(standings[at].objective) || std::ranges::any_of(standings[at].constraints, is_short);
  }

  std::vector<std::string> constraints_of(std::size_t at, Meets meets, const char* relation) const {
    std::vector<std::string> found;
    for (std::size_t index = 0; index < standings[at].constraints.size(); ++index) {
      const Standing::Figure& figure = standings[at].constraints[index];
      if (figure.meets == meets)
        found.push_back(fmt::format("{}, {} {}", state_of(at, figure), relation,
                                    bound_of(goals[at]->constraints[index])));
    }
    return found;
  }

  std::string reasons_of(std::size_t at) const {
    const ScenarioResult& scenario = result.scenarios[at];
    const std::string all = count_of(scenario.replications + scenario.failures.size(), "replication");
    if (scenario.deadlocked > 0)
      return fmt::format("{} of {} ended in a deadlock", show_count(scenario.deadlocked), all);
    if (!scenario.failures.empty())
      return fmt::format("{} of {} failed", show_count(scenario.failures.size()), all);
    const char* doubt = choice.sequential ? "which, allowing for repeated looks, may or may not be"
                                          : "which may or may not be";
    const bool is_out = standings[at].meets == Meets::no;
    return fmt::format("{}", fmt::join(constraints_of(at, is_out ? Meets::no : Meets::undecided,
                                                      is_out ? "and must be" : doubt),
                                       "; "));
  }

  void add_others(const std::vector<std::size_t>& others, const char* kind, GoalText& text) const {
    for (std::size_t count = 0; count < std::min(others.size(), most_named); ++count) {
      const std::size_t at = others[count];
      const std::string reasons = reasons_of(at);
      const char* placed = standings[at].meets == Meets::no ? "Ruled out"
                           : choice.best                    ? "Rival"
                                                            : "Undecided";
      text.others.push_back(fmt::format("{}: {}, where {}{}.", placed, label_of(at),
                                        state_of(at, standings[at].objective),
                                        reasons.empty() ? "" : ", but " + reasons));
    }
    if (others.size() > most_named)
      text.others.push_back(
          fmt::format("And {}.", count_of(others.size() - most_named, std::string("more ") + kind)));
  }

  std::string remedy() const {
    if (result.ending == ExperimentResult::Ending::interrupted) return "The experiment was interrupted.";
    return choice.sequential ? "A higher --max-replications may settle it."
                             : "--decide adds replications until that is settled.";
  }

  GoalText about_best(std::size_t best) const {
    const Goal& goal = *goals[best];
    const std::string objective = state_of(best, standings[best].objective);
    const std::vector<std::string> kept = constraints_of(best, Meets::yes, "which is");
    GoalText text{fmt::format("The best is {}: {}.", label_of(best), objective),
                  kept.empty() ? "" : fmt::format("There {}. ", fmt::join(kept, "; "))};
    if (result.scenarios[best].growing > 0)
      text.certainty += "A queue grew without bound there, so its figures depend on how long the run is. ";
    if (lacks_figures(best))
      text.certainty +=
          "The replications that lack a figure are left out of it, so it may look too good; `default` in an "
          "output gives them a value. ";
    if (standings.size() == 1) {
      text.headline = kept.empty() ? fmt::format("The goal's figure {}.", objective)
                                   : fmt::format("The model meets the constraints, and {}.", objective);
      text.certainty += "To compare scenarios, add --sweep or --scenarios.";
      return text;
    }
    const std::string margin = goal.is_relative ? fmt::format("{:.6g}%", 100 * goal.indifference)
                                                : fmt::format("{:.6g}", goal.indifference);
    if (choice.rivals.empty()) {
      text.certainty += fmt::format("With 95% confidence, no other scenario{} is better by more than {}{}.",
                                    kept.empty() ? "" : " that meets the constraints", margin,
                                    choice.sequential ? " (by Kim and Nelson's procedure)" : "");
    } else {
      text.headline = fmt::format("The best so far is {}: {}.", label_of(best), objective);
      text.certainty += fmt::format("That is not sure: {} may be better by more than {}. {}",
                                    count_of(choice.rivals.size(), "rival"), margin, remedy());
    }
    return text;
  }

  GoalText about_none() const {
    const bool is_one = standings.size() == 1;
    if (!all_that_are(Meets::undecided).empty()) {
      return {is_one ? "It is undecided whether the model meets the constraints."
                     : "No scenario is yet known to meet the constraints.",
              result.scenarios.front().replications == 1 ? "One replication gives no interval. " + remedy()
                                                         : remedy()};
    }
    if (const std::vector<std::size_t> fit = all_that_are(Meets::yes); !fit.empty())
      return {fmt::format("There is no best scenario: {}.",
                          state_of(fit.front(), standings[fit.front()].objective))};
    return {is_one ? "The model does not meet the goal." : "No scenario meets the goal."};
  }

  const ExperimentResult& result;
  const Choice& choice;
  std::vector<Standing> standings;
  std::vector<const Goal*> goals;
};

}  // namespace

GoalText describe_goal(const ExperimentResult& result) {
  return result.choice ? GoalWriter(result, *result.choice).write() : GoalText();
}

std::string describe_goal(const Model& model, const RunResult& run) {
  if (!model.goal || run.ending == Ending::failed || run.ending == Ending::interrupted) return "";
  const StatisticIndex index(run.aggregates, run.outputs);
  std::optional<double> value;
  const auto state_of = [&](const std::string& figure) {
    try {
      const FigureName name = index.resolve(figure);
      value = index.value_of(name);
      return name.text() + (value ? " is " + show_number(value) : " has no value");
    } catch (const Error& error) {
      value.reset();
      return std::string(error.what());
    }
  };
  std::string text = "In this run, " + state_of(model.goal->figure);
  for (const Constraint& constraint : model.goal->constraints) {
    text += "; " + state_of(constraint.figure);
    if (value)
      text +=
          fmt::format(", which is {}{}", constraint.holds_for(*value) ? "" : "not ", bound_of(constraint));
  }
  return text + ".";
}

}  // namespace aggsim::coordinator
