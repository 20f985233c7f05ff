#include "coordinator/experiment/scenarios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/results/columns.hpp"
#include "coordinator/run/interrupt.hpp"
#include "coordinator/run/progress.hpp"

namespace aggsim::coordinator {
namespace {

using Kinds = std::map<std::string, Figures::Kind>;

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

ScenarioResult load_scenario(const Plan& plan, std::vector<std::string> point, Mistakes& mistakes) {
  ScenarioResult scenario{.swept = std::move(point)};
  Overrides overrides = plan.overrides;
  for (std::size_t i = 0; i < plan.sweeps.size(); ++i) {
    overrides.parameters.emplace_back(plan.sweeps[i].parameter, scenario.swept[i]);
    scenario.label += fmt::format("{}{}={}", i > 0 ? ", " : "", plan.sweeps[i].parameter, scenario.swept[i]);
  }
  scenario.model = load_model(plan.model_path, overrides, mistakes);
  return scenario;
}

Kinds kinds_in(const std::vector<AggregateResult>& aggregates) {
  Kinds kinds;
  for (const AggregateResult& aggregate : aggregates) {
    for (const auto& [name, figures] : aggregate.statistics)
      kinds[aggregate.name + "." + name] = figures.kind;
  }
  return kinds;
}

// A class, such as "meter.value[gold]", appears only during a run, and is of the kind of "meter.value".
std::optional<Figures::Kind> kind_of(const std::string& name, const Kinds& kinds) {
  if (kinds.contains(name)) return kinds.at(name);
  if (!name.ends_with(']')) return std::nullopt;
  for (std::size_t open = name.find('['); open != std::string::npos; open = name.find('[', open + 1)) {
    if (const auto whole = kinds.find(name.substr(0, open)); whole != kinds.end()) return whole->second;
  }
  return std::nullopt;
}

// Throws Error if the model has no such statistic, or the statistic no such figure.
void find_figure(Precision& precision, const Kinds& kinds) {
  const std::string name = precision.statistic;
  if (const std::optional<Figures::Kind> kind = kind_of(name, kinds)) {
    if (precision.figure.empty()) precision.figure = kind == Figures::Kind::count ? "count" : "mean";
    return;
  }
  const std::size_t dot = name.rfind('.');
  const std::optional<Figures::Kind> kind = kind_of(name.substr(0, dot), kinds);
  std::vector<std::string> names;
  if (!kind) {
    for (const auto& known : kinds) names.push_back(known.first);
    throw Error("the model has no statistic " + quote(name) + suggest(name, names));
  }
  each_figure({.kind = *kind},
              [&](const char* figure, std::optional<double>) { names.emplace_back(figure); });
  const std::string figure = name.substr(dot + 1);
  if (std::ranges::find(names, figure) == names.end())
    throw Error(quote(name.substr(0, dot)) + " has no figure " + quote(figure) + suggest(figure, names));
  precision.statistic = name.substr(0, dot);
  precision.figure = figure;
}

void check_scenario(const Model& model, Plan& plan, Session& session, InputFiles& inputs,
                    Mistakes& mistakes) {
  inputs.add_those_of(model);
  RunOptions options = plan.options;
  options.on_files = [&](const std::set<std::string>& paths, Mistakes&) {
    inputs.add_declared(paths, model);
  };
  if (plan.precisions.empty()) {
    session.check(model, options, mistakes);
    return;
  }
  const Kinds kinds = kinds_in(session.preview(model, options, mistakes));
  if (!mistakes.empty()) return;
  for (Precision& precision : plan.precisions) {
    try {
      find_figure(precision, kinds);
    } catch (const Error& error) {
      mistakes.add({}, fmt::format("--precision: {}", error.what()));
    }
  }
}

}  // namespace

std::vector<ScenarioResult> prepare_scenarios(Plan& plan, Session& session, InputFiles& inputs) {
  std::vector<std::vector<std::string>> points = grid_points(plan.sweeps);
  std::vector<ScenarioResult> scenarios;
  Findings findings;
  Progress progress;
  std::size_t aggregates = 0;
  for (std::size_t i = 0; i < points.size() && !findings.full(); ++i) {
    if (interrupted()) throw Interrupted();
    if (progress.due()) progress.working(fmt::format("checking scenario {} of {}", i + 1, points.size()));
    Mistakes mistakes;
    const ScenarioResult& scenario = scenarios.emplace_back(load_scenario(plan, points[i], mistakes));
    aggregates += scenario.model.aggregates.size();
    if (points.size() > 1 && aggregates > limits::swept_aggregates) {
      throw WrongScenarios(
          fmt::format("aggsim: the scenarios have more than {} aggregates between them, which is the limit; "
                      "sweep fewer values",
                      show_count(limits::swept_aggregates)));
    }
    check_scenario(scenario.model, plan, session, inputs, mistakes);
    findings.add(mistakes, scenario.label);
  }
  findings.throw_if_any();
  return scenarios;
}

}  // namespace aggsim::coordinator
