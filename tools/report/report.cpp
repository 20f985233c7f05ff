#include "tools/report/report.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>
#include <functional>

#include "coordinator/common/text_format.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/curve_charts.hpp"
#include "tools/report/effects.hpp"
#include "tools/report/flow.hpp"
#include "tools/report/page.hpp"
#include "tools/report/tables.hpp"
#include "tools/report/warmup.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// The bytes that each part may take. With the scripts and the answer's charts, the sum is under 5 MB.
namespace byte_budget {
constexpr std::size_t scenarios = 100'000;
constexpr std::size_t warnings = 60'000;
constexpr std::size_t failures = 100'000;
constexpr std::size_t graphs = 960'000;
constexpr std::size_t loads = 160'000;
constexpr std::size_t levels = 1'400'000;
constexpr std::size_t tallies = 320'000;
constexpr std::size_t curves = 560'000;
constexpr std::size_t figures = 600'000;
constexpr std::size_t machine = 110'000;
constexpr std::size_t parameters = 40'000;
constexpr std::size_t command = 20'000;
constexpr std::size_t effects = 20'000;
}  // namespace byte_budget

constexpr std::size_t most_samples = 16;
constexpr std::size_t most_ranked_figures = 4;

struct Samples {
  std::vector<Sample> all;
  std::size_t chosen = 0;  // The one that the page opens on.
  std::string source;      // Says, in a sentence, which runs they are; empty for a single run.
};
using Part = std::function<Html(const Sample&, std::size_t bytes)>;

// The part for each sample, of which the page shows the chosen one.
Html for_each_sample(const Samples& samples, std::size_t bytes, const Part& part) {
  Html all;
  bool any = false;
  for (std::size_t at = 0; at < samples.all.size(); ++at) {
    const Html body = part(samples.all[at], bytes / samples.all.size());
    any = any || !body.empty();
    if (samples.all.size() == 1) return body;
    all.add(R"(<div data-scenario="{}"{}><p class="scenario">{}</p>{}</div>)", std::to_string(at),
            at != samples.chosen ? " hidden" : "", brief(samples.all[at].scenario->label, longest_label),
            body);
  }
  return any ? all : Html();
}

void add_course(Page& page, const Samples& samples) {
  std::optional<Graphviz> graphviz;
  const auto flow = [&](const Sample& sample, std::size_t bytes) {
    return Html("{}{}", flow_graph(sample, graphviz, bytes),
                load_table(sample, byte_budget::loads / samples.all.size()));
  };
  page.add_section(
      "Flow", "Where the work goes",
      samples.source.empty()
          ? ""
          : "Utilisation, queues and waits are means over the replications. Flows are the first one's.",
      for_each_sample(samples, byte_budget::graphs, flow));
  page.add_section("Time", "Levels and signals over time",
                   "Where one run has more changes than its chart has points, the line is their mean and the "
                   "band spans the least and the greatest value. A level that stays at 0 has no chart.",
                   for_each_sample(samples, byte_budget::levels, level_charts));
  page.add_section("Spread", "How values are spread", samples.source,
                   for_each_sample(samples, byte_budget::tallies, tally_charts));
}

// Takes out the warnings that are about machine time, and gives the first.
std::string take_speed_warning(std::vector<std::string>& warnings) {
  const auto is_about_speed = [](const std::string& warning) {
    return warning.find(speed_warning) != std::string::npos;
  };
  const auto first = std::ranges::find_if(warnings, is_about_speed);
  std::string found = first == warnings.end() ? "" : capitalised(*first) + ".";
  std::erase_if(warnings, is_about_speed);
  return found;
}

void add_machine_time(Page& page, const Samples& samples, std::string note, std::string_view on_speed) {
  const auto tables = [](const Sample& sample, std::size_t bytes) {
    return machine_tables(sample.run, bytes);
  };
  note += samples.source + "A full bar is the whole run.";
  add_sentence(note, on_speed);
  page.add_section("Machine", "Where machine time went", note,
                   for_each_sample(samples, byte_budget::machine, tables));
}

void add_effects(Page& page, const Comparison& comparison, const std::vector<Curve>& key_curves) {
  Html tables;
  for (const Curve& lead : std::span(key_curves).first(std::min(key_curves.size(), most_ranked_figures)))
    tables += effect_table(comparison, lead, byte_budget::effects / most_ranked_figures);
  page.add_section("Effects", "Which parameters matter",
                   "An effect is how far the figure moves over the parameter's range in these scenarios, "
                   "with the others held, by a least-squares fit. Scenarios with a deadlock are left out.",
                   tables);
}

void add_repeating(Page& page, const std::string& command, const Model& model,
                   const std::vector<Sweep>& sweeps) {
  Listing rows(byte_budget::parameters, model.parameters.size());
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
                   Html("<pre>{}</pre>{}", Html::whole(brief(command, byte_budget::command)),
                        rows.as_table({"Parameter", "Value"})));
}

Html list_of(const std::vector<std::string>& warnings) {
  Listing items(byte_budget::warnings, warnings.size());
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
  Listing items(byte_budget::failures, count_failures(experiment));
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

// As many as the page offers, evenly picked, with the recommended one among them.
Samples samples_of(const ExperimentResult& experiment, std::optional<std::size_t> recommended) {
  std::vector<std::size_t> sampled;
  for (std::size_t at = 0; at < experiment.scenarios.size(); ++at) {
    if (experiment.scenarios[at].sample) sampled.push_back(at);
  }
  std::vector<std::size_t> picked = evenly_spaced(sampled.size(), most_samples);
  for (std::size_t& at : picked) at = sampled[at];
  Samples samples;
  if (recommended && experiment.scenarios[*recommended].sample) {
    samples.chosen = std::ranges::lower_bound(picked, *recommended) - picked.begin();
    picked[samples.chosen] = *recommended;
  }
  for (const std::size_t at : picked) {
    const ScenarioResult& scenario = experiment.scenarios[at];
    if (scenario.sample) samples.all.emplace_back(scenario.model, *scenario.sample, &scenario);
  }
  samples.source = picked.size() == experiment.scenarios.size()
                       ? "From the first replication. "
                       : fmt::format("From the first replication, for {} of the {} scenarios. ",
                                     picked.size(), show_count(experiment.scenarios.size()));
  return samples;
}

}  // namespace

std::string render_report(const Model& model, const RunResult& result, const std::string& command) {
  Samples samples;
  const Sample& sample = samples.all.emplace_back(model, result);
  std::vector<std::string> warnings = result.warnings;
  const std::string on_speed = take_speed_warning(warnings);
  if (result.ending == Ending::interrupted) {
    warnings.insert(warnings.begin(), "The run was interrupted, and these are the results so far.");
  }
  Answer answer = answer_of(sample);
  answer.advice = warmup_advice(sample, sample.loads.empty() ? "" : sample.loads.front().place + ".length");
  Page page(model.name, "one run · " + span_and_seed(model, result.end), answer, list_of(warnings));
  add_course(page, samples);
  page.add_section("Figures", is_partial(result) ? "The partial figures" : "The figures", "",
                   figure_tables(sample, byte_budget::figures));
  if (result.ending != Ending::failed) add_machine_time(page, samples, "", on_speed);
  add_repeating(page, command, model, {});
  return page.finish();
}

std::string render_report(const ExperimentResult& experiment) {
  const Comparison comparison(experiment);
  const std::vector<Curve> key_curves = key_curves_of(comparison);
  Answer answer = answer_of(comparison, key_curves, byte_budget::scenarios);
  const Samples samples = samples_of(experiment, answer.scenario);
  if (!samples.all.empty())
    answer.advice = warmup_advice(samples.all[samples.chosen],
                                  key_curves.empty() ? "" : key_curves.front().statistic->name);
  std::vector<std::string> warnings = warnings_of(experiment);
  const std::string on_speed = take_speed_warning(warnings);
  const bool swept = experiment.scenarios.size() > 1;
  const Model& model = experiment.scenarios.front().model;
  Page page(model.name, facts_of(experiment), answer, list_of(warnings));
  for (std::size_t at = 0; at < samples.all.size(); ++at)
    page.add_choice(samples.all[at].scenario->label, at == samples.chosen);
  page.add_section("Failures", "Failed replications", "Each command runs one of them alone.",
                   failures_of(experiment));
  add_effects(page, comparison, key_curves);
  add_course(page, samples);
  if (swept) {
    page.add_section(
        "Scenarios", "Scenarios side by side",
        "Scenarios share their random numbers, so a difference is taken within each replication. It is "
        "clear where its interval leaves out 0. A statistic that is the same in all has no chart.",
        curve_charts(comparison, byte_budget::curves));
  }
  page.add_section("Figures", "The figures",
                   std::string("± gives the 95% Student t interval. ") +
                       (swept ? "Clear differences are bold. " : "") +
                       "results.json and the CSV tables have every figure.",
                   estimate_tables(comparison, byte_budget::figures));
  add_machine_time(page, samples,
                   fmt::format("All the replications took {:.1f} s. ", experiment.machine_seconds), on_speed);
  add_repeating(page, experiment.command, model, experiment.sweeps);
  return page.finish();
}

}  // namespace aggsim::report
