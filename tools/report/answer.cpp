#include "tools/report/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <set>
#include <utility>
#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/goal_text.hpp"
#include "coordinator/results/deadlock.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/curve_charts.hpp"
#include "tools/report/effects.hpp"
#include "tools/report/scenario_table.hpp"
#include "tools/report/trend.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

Answer about_growth(const Sample& sample) {
  const GrowingQueue& queue = sample.run.growing.front();
  return {brief(queue.aggregate) + " cannot keep up: its queue grows without bound.",
          fmt::format("It gained {} per {} and reached {}, so a longer run would show longer waits.",
                      rounded(queue.rate), sample.run.clock.unit.name(), rounded(queue.reached)),
          first_chart(sample, {queue.aggregate + "." + queue.level})};
}

// Who holds what, and what each waits for.
Html deadlock_members(const Deadlock& deadlock, Unit unit) {
  constexpr std::size_t bytes = 20'000;
  const std::vector<std::vector<std::string>> rows = deadlock_rows(deadlock, unit);
  Listing listing(bytes, rows.size() - 1);
  for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
    const Html line(
        R"(<tr><th scope="row">{}</th><td class="text">{}</td><td class="text">{}</td><td>{}</td></tr>)",
        brief(row[0]), brief(row[1], 300), brief(row[2], 300), row[3]);
    if (!listing.add(line)) break;
  }
  return listing.as_table({"Entity", "Holds", "Waits for", "Since"});
}

constexpr const char* stuck_are_left_out =
    "Waits and ages leave out those who are stuck, so they look better than they are.";

Answer about_deadlock(const Deadlock& deadlock, Unit unit) {
  return {"The run ended in a " + brief(describe_deadlock(deadlock, unit), 400) + ".", stuck_are_left_out,
          deadlock_members(deadlock, unit)};
}

// Makes any deadlocks of the experiment the headline, unless its goal has chosen a scenario.
Answer with_deadlocks_first(Answer answer, const ExperimentResult& experiment) {
  const std::vector<ScenarioResult>& all = experiment.scenarios;
  const auto first = std::ranges::find_if(all, [](const ScenarioResult& one) { return one.deadlocked > 0; });
  if (first == all.end() || !first->first_deadlock) return answer;
  const auto others =
      std::count_if(first + 1, all.end(), [](const ScenarioResult& one) { return one.deadlocked > 0; });
  const std::string with = all.size() > 1 ? " with " + brief(first->label) : "";
  const Unit unit = first->model.clock.unit;
  const std::string found =
      fmt::format("{} of {}{} ended in a deadlock{}.", show_count(first->deadlocked),
                  count_of(first->replications, "replication"), with,
                  others > 0 ? ", as did runs of " + count_of(others, "other scenario") : "");
  if (experiment.choice && experiment.choice->best) {
    answer.detail = fmt::format("{} Such a scenario is ruled out. {}", found, answer.detail);
  } else {
    answer.detail =
        fmt::format("{} {} {}", stuck_are_left_out, std::exchange(answer.headline, found), answer.detail);
  }
  answer.evidence = Html(R"(<p class="note">Replication {}{} had a {}.</p>{}{})",
                         std::to_string(first->first_deadlocked + 1), with,
                         brief(describe_deadlock(*first->first_deadlock, unit), 400),
                         deadlock_members(*first->first_deadlock, unit), answer.evidence);
  return answer;
}

std::string details_of(const Sample& sample, const Load& load) {
  std::string text;
  if (const RunStatistic* wait = sample.find(load.place + ".wait");
      wait != nullptr && wait->figures->max > 0) {
    const Scale scale = sample.scale_of(*wait);
    text += fmt::format("Of {}, 95% took at most {}, and the longest took {}. ",
                        count_of(wait->figures->count, "wait"), scale.show(wait->figures->p95),
                        scale.show(wait->figures->max));
  }
  if (const RunStatistic* length = sample.find(load.place + ".length");
      length != nullptr && length->figures->max > 0) {
    text += fmt::format("The queue held {} on average, and {} at most. ", rounded(length->figures->mean),
                        rounded(length->figures->max));
  }
  for (const auto& [name, fate] :
       {std::pair(".rejected", "found the queue full"), {".abandoned", "gave up waiting"}}) {
    if (const RunStatistic* lost = sample.find(load.place + name);
        lost != nullptr && lost->figures->count > 0) {
      text += fmt::format("{} {}. ", show_count(lost->figures->count), fate);
    }
  }
  return text;
}

std::string busy_clause(const Sample& sample) {
  const Load& load = sample.loads.front();
  const char* role = sample.loads.size() == 1         ? ""
                     : sample.bottleneck() != nullptr ? " the bottleneck: it is"
                                                      : " the busiest: it is";
  return fmt::format("{} is{} {} busy", brief(load.name), role, percent(load.utilization));
}

Answer about_load(const Sample& sample) {
  const Load& load = sample.loads.front();
  std::string headline = busy_clause(sample);
  if (const RunStatistic* wait = sample.find(load.place + ".wait");
      wait != nullptr && load.wait && (load.wait > 0 || load.waiting.value_or(0) == 0)) {
    headline += load.wait == 0 ? ", and nothing waits there"
                               : ", and the mean wait there is " + sample.scale_of(*wait).show(load.wait);
  }
  return {headline + ".", details_of(sample, load),
          first_chart(sample,
                      {load.place + ".length", load.place + ".busy" + load.name.substr(load.place.size())})};
}

Answer about_first_statistic(const Sample& sample) {
  auto lead = std::ranges::find_if(sample.measures, [](const RunStatistic& one) {
    return one.figures->mean.has_value() && !one.aggregate->is_solver();
  });
  if (lead == sample.measures.end()) lead = sample.measures.begin();
  if (lead == sample.measures.end()) return {"The run kept no statistics."};
  const Figures& figures = *lead->figures;
  if (!figures.mean)
    return {fmt::format("The count of {} is {}.", brief(lead->name), show_count(figures.count))};
  const Scale scale = sample.scale_of(*lead);
  return {capitalised(phrase_for(lead->name, figures.kind, "mean")) + " is " + scale.show(figures.mean) + ".",
          fmt::format("It ranged from {} to {}.", scale.show(figures.min), scale.show(figures.max)),
          first_chart(sample, {lead->name})};
}

Answer about_one_scenario(const Curve& lead, const ScenarioResult& scenario) {
  const Estimate& estimate = lead.points.front()->value;
  const std::string& name = lead.statistic->name;
  Answer answer{capitalised(phrase_for(name, lead.statistic->kind, lead.figure)) + " is " +
                lead.scale.show(estimate) + "."};
  if (estimate.low) {
    answer.detail =
        (estimate.low == estimate.high ? "It was the same in all " : "That is its 95% interval, from ") +
        count_of(estimate.n, "replication") + ". ";
  }
  if (!scenario.sample) return answer;
  const Sample sample(scenario.model, *scenario.sample, &scenario);
  if (!sample.loads.empty()) answer.detail += busy_clause(sample) + ". ";
  if (scenario.first_growing) {
    answer.detail += fmt::format("{} cannot keep up: its queue grows without bound, in {} of {}. ",
                                 brief(scenario.first_growing->aggregate), show_count(scenario.growing),
                                 count_of(scenario.replications, "replication"));
  }
  answer.evidence = first_chart(sample, {name});
  return answer;
}

// The parameters that have no significant effect on any of the curves.
std::vector<std::size_t> without_any_effect(const Comparison& comparison, const std::vector<Curve>& curves) {
  std::vector<std::size_t> found = parameters_without_effect(comparison, curves.front());
  for (const Curve& curve : std::span(curves).subspan(1)) {
    const std::vector<std::size_t> more = parameters_without_effect(comparison, curve);
    std::erase_if(found, [&](std::size_t parameter) { return std::ranges::count(more, parameter) == 0; });
  }
  return found;
}

// The bound of the goal's constraint on that curve, if it is the same in all scenarios.
std::optional<double> bound_on(const Curve& curve, const ExperimentResult& experiment) {
  std::set<double> bounds;
  for (const ScenarioResult& scenario : experiment.scenarios) {
    if (!scenario.standing || !scenario.model.goal) continue;
    const std::vector<Standing::Figure>& figures = scenario.standing->constraints;
    const auto found = std::ranges::find(
        figures, FigureName{curve.statistic->name, std::string(curve.figure)}, &Standing::Figure::name);
    if (found != figures.end())
      bounds.insert(scenario.model.goal->constraints[found - figures.begin()].bound);
  }
  return bounds.size() == 1 ? std::optional(*bounds.begin()) : std::nullopt;
}

Answer about_goal(const Comparison& comparison, const Choice& choice, const std::vector<Curve>& key_curves,
                  std::size_t table_bytes) {
  constexpr std::size_t most_charts = 2;
  const ExperimentResult& experiment = comparison.experiment;
  GoalText text = describe_goal(experiment);
  Answer answer{.headline = brief(text.headline, 400),
                .detail = text.certainty,
                .scenario = choice.best,
                .others = std::move(text.others)};
  if (key_curves.empty()) return answer;
  if (experiment.scenarios.size() == 1) {
    answer.evidence = about_one_scenario(key_curves.front(), experiment.scenarios.front()).evidence;
    return answer;
  }
  add_sentence(answer.detail, describe_no_effect(experiment, without_any_effect(comparison, key_curves)));
  for (const Curve& curve : std::span(key_curves).first(std::min(key_curves.size(), most_charts)))
    answer.evidence += chart_of(comparison, curve, bound_on(curve, experiment));
  answer.evidence += scenario_table(comparison, key_curves, choice.best, table_bytes);
  return answer;
}

Answer about_failure(const RunResult& run) {
  const Html error("<pre>{}</pre>", run.error);
  if (!is_partial(run)) return {"The run failed, and has no results.", "", error};
  return {"The run failed, and its results are partial.",
          "Each figure is from as far as its process had come, which may differ from one run to the next. "
          "Aggregates whose process was gone have none.",
          error};
}

}  // namespace

std::vector<Curve> key_curves_of(const Comparison& comparison) {
  const ExperimentResult& experiment = comparison.experiment;
  std::vector<Curve> key_curves;
  const auto add = [&](const FigureName& name) {
    const auto is_it = [&](const Curve& lead) {
      return lead.statistic->name == name.statistic && lead.figure == name.figure;
    };
    std::optional<Curve> curve = comparison.curve_of(name.statistic, name.figure);
    if (curve && std::ranges::none_of(key_curves, is_it)) key_curves.push_back(std::move(*curve));
  };
  const auto judged = std::ranges::find_if(
      experiment.scenarios, [](const ScenarioResult& one) { return one.standing && one.replications > 0; });
  if (judged != experiment.scenarios.end()) {
    const Standing standing = judged->standing.value_or(Standing());
    add(standing.objective.name);
    for (const Standing::Figure& constraint : standing.constraints) add(constraint.name);
    return key_curves;
  }
  for (const Precision& precision : experiment.precisions) {
    if (key_curves.empty()) add({precision.statistic, precision.figure});
  }
  if (key_curves.empty() && !comparison.curves().empty()) key_curves.push_back(comparison.curves().front());
  return key_curves;
}

Answer answer_of(const Sample& sample) {
  if (sample.run.ending == Ending::failed) return about_failure(sample.run);
  if (sample.run.aggregates.empty() && sample.run.ending == Ending::interrupted) {
    return {"The run was interrupted before it gave any results."};
  }
  if (sample.run.deadlock) return about_deadlock(*sample.run.deadlock, sample.run.clock.unit);
  const bool grows = !sample.run.growing.empty();
  Answer answer = grows                  ? about_growth(sample)
                  : sample.loads.empty() ? about_first_statistic(sample)
                                         : about_load(sample);
  answer.unreplicated = !grows;
  const std::string on_goal = describe_goal(sample.model, sample.run);
  if (on_goal.empty() || grows) {
    add_sentence(answer.detail, on_goal);
  } else {
    answer.detail = std::exchange(answer.headline, brief(on_goal, 400)) + " " + answer.detail;
  }
  return answer;
}

Answer answer_of(const Comparison& comparison, const std::vector<Curve>& key_curves,
                 std::size_t table_bytes) {
  const ExperimentResult& experiment = comparison.experiment;
  if (experiment.choice)
    return with_deadlocks_first(about_goal(comparison, *experiment.choice, key_curves, table_bytes),
                                experiment);
  if (key_curves.empty())
    return with_deadlocks_first({"There is no estimate: no replication gave a statistic."}, experiment);
  const Curve& lead = key_curves.front();
  if (experiment.scenarios.size() == 1)
    return with_deadlocks_first(about_one_scenario(lead, experiment.scenarios.front()), experiment);
  Answer answer = describe_trend(comparison, lead);
  answer.evidence = Html("{}{}", chart_of(comparison, lead),
                         scenario_table(comparison, key_curves, answer.scenario, table_bytes));
  answer.unreplicated = !lead.has_intervals();
  return with_deadlocks_first(std::move(answer), experiment);
}

}  // namespace aggsim::report
