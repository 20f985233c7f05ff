#include "tools/report/report.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>
#include <functional>

#include "coordinator/results/columns.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/flow.hpp"
#include "tools/report/page.hpp"
#include "tools/report/tables.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// The bytes that each part may take. With the scripts and the answer's chart, the sum is under 4.8 MB.
namespace room {
constexpr std::size_t scenarios = 100'000;
constexpr std::size_t warnings = 60'000;
constexpr std::size_t failures = 100'000;
constexpr std::size_t graphs = 720'000;
constexpr std::size_t loads = 240'000;
constexpr std::size_t levels = 1'200'000;
constexpr std::size_t tallies = 400'000;
constexpr std::size_t curves = 500'000;
constexpr std::size_t figures = 800'000;
constexpr std::size_t machine = 160'000;
constexpr std::size_t parameters = 40'000;
constexpr std::size_t command = 20'000;
}  // namespace room

constexpr std::size_t most_samples = 8;

using Samples = std::vector<Sample>;
using Part = std::function<Html(const Sample&, std::size_t bytes)>;

// The part for each sample, of which the page shows the chosen one.
Html for_each_sample(const Samples& samples, std::size_t bytes, const Part& part) {
  Html all;
  bool any = false;
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const Html body = part(samples[at], bytes / samples.size());
    any = any || !body.empty();
    if (samples.size() == 1) return body;
    all.add(R"(<div data-scenario="{}"{}><p class="scenario">{}</p>{}</div>)", std::to_string(at),
            at > 0 ? " hidden" : "", brief(samples[at].scenario->label), body);
  }
  return any ? all : Html();
}

// `source` says, in a sentence, which run these come from.
void add_course(Page& page, const Samples& samples, const std::string& source) {
  std::optional<Graphviz> graphviz;
  const auto flow = [&](const Sample& sample, std::size_t bytes) {
    return Html("{}{}", flow_graph(sample, graphviz, bytes),
                load_table(sample, room::loads / samples.size()));
  };
  page.add_section(
      "Flow", "Where the work goes",
      source.empty()
          ? ""
          : "Utilisation, queues and waits are means over the replications. Flows are the first one's.",
      for_each_sample(samples, room::graphs, flow));
  page.add_section(
      "Time", "Levels over time",
      source +
          "Where a chart has more changes than points, its line is the mean and its band spans the "
          "least and the greatest value. A level that stays at 0 has no chart.",
      for_each_sample(samples, room::levels, level_charts));
  page.add_section("Spread", "How values are spread", source,
                   for_each_sample(samples, room::tallies, tally_charts));
}

void add_machine_time(Page& page, const Samples& samples, const std::string& source) {
  const auto tables = [](const Sample& sample, std::size_t bytes) {
    return machine_tables(sample.run, bytes);
  };
  page.add_section("Machine", "Where machine time went", source + "A full bar is the whole run.",
                   for_each_sample(samples, room::machine, tables));
}

void add_repeating(Page& page, const std::string& command, const Model& model,
                   const std::vector<Sweep>& sweeps) {
  Listing rows(room::parameters, model.parameters.size());
  for (const Setting& parameter : model.parameters) {
    const auto sweep = std::ranges::find(sweeps, parameter.key, &Sweep::parameter);
    std::string value = parameter.text;
    if (sweep != sweeps.end()) {
      value = fmt::format("{}", fmt::join(sweep->values, ", "));
    } else if (parameter.kind != Setting::Kind::text) {
      JsonWriter(value, 0).value(parameter);
    }
    if (!rows.add(Html(R"(<tr><th scope="row">{}</th><td class="text">{}</td></tr>)", parameter.key,
                       brief(value, 400))))
      break;
  }
  page.add_section("Repeat", "How to repeat this",
                   "With the same model files, this command gives the same figures.",
                   Html("<pre>{}</pre>{}", Html::whole(brief(command, room::command)),
                        rows.as_table({"Parameter", "Value"})));
}

Html list_of(const std::vector<std::string>& warnings) {
  Listing items(room::warnings, warnings.size());
  for (const std::string& warning : warnings) {
    if (!items.add(Html("<li>{}</li>", warning))) break;
  }
  return items.as_list();
}

std::size_t count_failures(const ExperimentResult& experiment) {
  std::size_t count = 0;
  for (const ScenarioResult& scenario : experiment.scenarios) count += scenario.failures.size();
  return count;
}

Html failures_of(const ExperimentResult& experiment) {
  Listing items(room::failures, count_failures(experiment));
  for (const ScenarioResult& scenario : experiment.scenarios) {
    for (const FailedReplication& failure : scenario.failures) {
      const Html item(R"(<li><b>Replication {}{}</b><p class="error">{}</p><pre>{}</pre></li>)",
                      std::to_string(failure.replication + 1),
                      scenario.label.empty() ? "" : " with " + brief(scenario.label), failure.error,
                      failure.command);
      if (!items.add(item)) return items.as_list();
    }
  }
  return items.as_list();
}

std::vector<std::string> warnings_of(const ExperimentResult& experiment) {
  std::vector<std::string> warnings;
  if (const std::size_t failed = count_failures(experiment); failed > 0) {
    warnings.push_back(count_of(failed, "replication") +
                       " failed, and the estimates lack them. See Failures, below.");
  }
  if (experiment.ending == ExperimentResult::Ending::interrupted) {
    warnings.emplace_back("The experiment was interrupted, and these are the results so far.");
    if (!experiment.error.empty()) warnings.push_back(experiment.error);
  }
  warnings.insert(warnings.end(), experiment.warnings.begin(), experiment.warnings.end());
  return warnings;
}

// In days or hours, where it is a whole number of them.
std::string show_span(Time time, Unit unit) {
  for (const Unit larger : {Unit(std::chrono::hours(24)), Unit(std::chrono::hours(1))}) {
    if (time > Time() && time.ns() % larger.one().ns() == 0) return larger.show(time);
  }
  return Scale("", Figures::Kind::tally, true, unit).show(unit.count(time));
}

// "8 h from 2026-01-05 08:00 · seed 1".
std::string span_and_seed(const Model& model, std::optional<Time> end) {
  const Clock& clock = model.clock;
  std::string text = end ? show_span(*end, clock.unit) : "each to its end";
  if (clock.origin) {
    std::string origin = real_time(*clock.origin, Time());
    std::ranges::replace(origin, 'T', ' ');
    text += " from " + (origin.ends_with(":00") ? origin.substr(0, origin.size() - 3) : origin);
  }
  if (clock.warmup > Time()) text += ", counted after a warm-up of " + show_span(clock.warmup, clock.unit);
  return fmt::format("{} · seed {}", text, model.seed);
}

std::string facts_of(const ExperimentResult& experiment) {
  const std::vector<ScenarioResult>& scenarios = experiment.scenarios;
  const auto [fewest, most] = std::ranges::minmax_element(scenarios, {}, &ScenarioResult::replications);
  std::string text = scenarios.size() > 1 ? count_of(scenarios.size(), "scenario") + " × " : "";
  if (fewest->replications != most->replications) text += show_count(fewest->replications) + " to ";
  const Model& first = scenarios.front().model;
  return text + count_of(most->replications, "replication") + " · " + span_and_seed(first, first.clock.until);
}

// Says how many of the scenarios they are, in `source`.
Samples samples_of(const ExperimentResult& experiment, std::string& source) {
  std::vector<const ScenarioResult*> sampled;
  for (const ScenarioResult& scenario : experiment.scenarios) {
    if (scenario.sample) sampled.push_back(&scenario);
  }
  Samples samples;
  for (const std::size_t at : spread_over(sampled.size(), most_samples)) {
    samples.emplace_back(sampled[at]->model, *sampled[at]->sample, sampled[at]);
  }
  source = samples.size() == experiment.scenarios.size()
               ? "From the first replication. "
               : fmt::format("From the first replication, for {} of the {} scenarios. ", samples.size(),
                             show_count(experiment.scenarios.size()));
  return samples;
}

}  // namespace

std::string render_report(const Model& model, const RunResult& result, const std::string& command) {
  Samples samples;
  const Sample& sample = samples.emplace_back(model, result);
  std::vector<std::string> warnings = result.warnings;
  if (result.ending == Ending::interrupted) {
    warnings.insert(warnings.begin(), "The run was interrupted, and these are the results so far.");
  }
  Page page(model.name, "one run · " + span_and_seed(model, result.end), answer_of(sample),
            list_of(warnings));
  add_course(page, samples, "");
  page.add_section("Figures", "The figures", "", figure_tables(sample, room::figures));
  if (result.ending != Ending::failed) add_machine_time(page, samples, "");
  add_repeating(page, command, model, {});
  return page.finish();
}

std::string render_report(const ExperimentResult& experiment) {
  std::string source;
  const Samples samples = samples_of(experiment, source);
  const Comparison comparison(experiment);
  const bool swept = experiment.scenarios.size() > 1;
  const Model& model = experiment.scenarios.front().model;
  Page page(model.name, facts_of(experiment),
            answer_of(comparison, samples.empty() ? nullptr : samples.data(), room::scenarios),
            list_of(warnings_of(experiment)));
  for (const Sample& sample : samples) page.add_choice(sample.scenario->label);
  page.add_section("Failures", "Failed replications", "Each command runs one of them alone.",
                   failures_of(experiment));
  add_course(page, samples, source);
  if (swept) {
    page.add_section(
        "Scenarios", "Scenarios side by side",
        "Scenarios share their random numbers, so a difference is taken within each replication. It is "
        "clear where its interval leaves out 0. A statistic that is the same in all has no chart.",
        comparison.charts(room::curves));
  }
  page.add_section("Figures", "The figures",
                   std::string("± gives the 95% Student t interval. ") +
                       (swept ? "Clear differences are bold. " : "") +
                       "results.json and the CSV tables have every figure.",
                   estimate_table(comparison, room::figures));
  add_machine_time(page, samples,
                   fmt::format("All the replications took {:.1f} s. {}", experiment.machine_seconds, source));
  add_repeating(page, experiment.command, model, experiment.sweeps);
  return page.finish();
}

}  // namespace aggsim::report
