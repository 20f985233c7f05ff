#include "coordinator/experiment/scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/common/context.hpp"
#include "coordinator/common/progress.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/outputs.hpp"

namespace aggsim::coordinator {
namespace {

// The mistakes of all scenarios, each said once.
class Findings {
 public:
  void add(const Mistakes& mistakes, const std::string& label) {
    ++scenarios;
    for (const std::string& line : mistakes.lines()) {
      auto known = std::ranges::find(found, line, &Finding::line);
      if (known == found.end()) known = found.insert(known, {line, label});
      ++known->scenarios;
    }
  }

  bool full() const { return found.size() >= 100; }

  void throw_if_any() const {
    std::vector<std::string> lines;
    for (const Finding& finding : found) {
      lines.push_back(finding.line);
      if (finding.scenarios == scenarios) continue;
      const std::size_t others = finding.scenarios - 1;
      lines.back() += fmt::format(" (with {}{})", printable(finding.first_label),
                                  others > 0 ? ", and in " + count_of(others, "other scenario") : "");
    }
    if (!lines.empty()) throw WrongScenarios(fmt::format("{}", fmt::join(lines, "\n")));
  }

 private:
  struct Finding {
    std::string line;
    std::string first_label;
    std::size_t scenarios = 0;
  };

  std::vector<Finding> found;
  std::size_t scenarios = 0;
};

void check_scenario(const Model& model, Plan& plan, Simulation& simulation, InputFiles& inputs,
                    Mistakes& mistakes) {
  inputs.add_those_of(model);
  RunOptions options = plan.options;
  options.on_files = [&](const std::set<std::string>& paths, Mistakes&) {
    inputs.add_declared(paths, model);
  };
  if (plan.precisions.empty() && !names_figures(model)) {
    simulation.dry_run(model, options, mistakes);
    return;
  }
  const RunResult preview = preview_statistics(model, options, simulation, mistakes);
  if (!mistakes.empty()) return;
  check_figures(model, preview, mistakes);
  try {
    resolve_precisions(plan, preview);
  } catch (const Error& error) {
    mistakes.add({}, fmt::format("--precision: {}", error.what()));
  }
}

}  // namespace

void resolve_precisions(Plan& plan, const RunResult& run) {
  if (plan.precisions.empty()) return;
  const StatisticIndex index(run.aggregates, run.outputs);
  for (Precision& precision : plan.precisions) {
    FigureName name = index.resolve(precision.figure.empty() ? precision.statistic
                                                             : precision.statistic + "." + precision.figure);
    precision.statistic = std::move(name.statistic);
    precision.figure = std::move(name.figure);
  }
}

std::vector<ScenarioResult> list_scenarios(const Plan& plan) {
  const std::vector<Sweep> varied = varied_parameters(plan);
  std::vector<ScenarioResult> scenarios;
  for (std::size_t row = 0; row < std::max<std::size_t>(plan.design.rows.size(), 1); ++row) {
    for (const std::vector<std::string>& point : grid_points(plan.sweeps)) {
      ScenarioResult& scenario = scenarios.emplace_back();
      if (!plan.design.rows.empty()) scenario.swept = plan.design.rows[row];
      if (!plan.design.rows.empty() && !plan.design.names[row].empty())
        scenario.label = plan.design.names[row] + ": ";
      scenario.swept.insert(scenario.swept.end(), point.begin(), point.end());
      for (std::size_t i = 0; i < varied.size(); ++i)
        scenario.label += fmt::format("{}{}={}", i > 0 ? ", " : "", varied[i].parameter, scenario.swept[i]);
    }
  }
  return scenarios;
}

void load_scenario(const Plan& plan, const std::vector<Sweep>& varied, ScenarioResult& scenario,
                   Mistakes& mistakes) {
  Overrides overrides = plan.overrides;
  for (std::size_t i = 0; i < varied.size(); ++i)
    overrides.parameters.emplace_back(varied[i].parameter, scenario.swept[i]);
  scenario.model = load_model(plan.model_path, overrides, mistakes);
}

std::vector<ScenarioResult> prepare_scenarios(Plan& plan, Simulation& simulation, InputFiles& inputs) {
  std::vector<ScenarioResult> scenarios = list_scenarios(plan);
  const std::vector<Sweep> varied = varied_parameters(plan);
  Findings findings;
  Progress progress(simulation.context());
  std::size_t aggregates = 0;
  for (std::size_t i = 0; i < scenarios.size() && !findings.full(); ++i) {
    simulation.context().throw_if_interrupted();
    if (progress.due()) progress.working(fmt::format("checking scenario {} of {}", i + 1, scenarios.size()));
    Mistakes mistakes;
    ScenarioResult& scenario = scenarios[i];
    load_scenario(plan, varied, scenario, mistakes);
    aggregates += scenario.model.aggregates.size();
    if (scenarios.size() > 1 && aggregates > limits::swept_aggregates) {
      throw WrongScenarios(
          fmt::format("aggsim: the scenarios have more than {} aggregates between them, which is the limit; "
                      "sweep fewer values",
                      show_count(limits::swept_aggregates)));
    }
    check_scenario(scenario.model, plan, simulation, inputs, mistakes);
    findings.add(mistakes, scenario.label);
  }
  findings.throw_if_any();
  return scenarios;
}

}  // namespace aggsim::coordinator
