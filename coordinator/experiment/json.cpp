#include "coordinator/experiment/json.hpp"

#include <fmt/format.h>

#include <array>

#include "coordinator/results/json.hpp"

namespace aggsim::coordinator {
namespace {

void write_estimate(const Estimate& estimate, JsonWriter& json) {
  json.begin_object();
  json.key("n").value(estimate.n);
  json.key("estimate").value(estimate.estimate);
  json.key("low").value(estimate.low);
  json.key("high").value(estimate.high);
  json.end();
}

void write_statistics(const ScenarioResult& scenario, Estimate FigureEstimate::* which, JsonWriter& json) {
  json.begin_object();
  for (const StatisticEstimate& statistic : scenario.statistics) {
    json.key(statistic.name).begin_object();
    for (const FigureEstimate& figure : statistic.figures)
      write_estimate(figure.*which, json.key(figure.name));
    json.end();
  }
  json.end();
}

void write_scenario(const ScenarioResult& scenario, bool is_first, JsonWriter& json) {
  json.begin_object();
  json.key("parameters").value(Setting::map("", scenario.model.parameters));
  json.key("replications").value(scenario.replications);
  json.key("deadlocked").value(scenario.deadlocked);
  json.key("growing").value(scenario.growing);
  static constexpr std::array verdicts{"yes", "no", "undecided"};
  if (scenario.standing)
    json.key("meets").value(verdicts.at(static_cast<std::size_t>(scenario.standing->meets)));
  json.key("failures").begin_list();
  for (const FailedReplication& failure : scenario.failures) {
    json.begin_object();
    json.key("replication").value(failure.replication + 1);
    json.key("error").value(failure.error);
    json.key("command").value(failure.command);
    json.end();
  }
  json.end();
  write_statistics(scenario, &FigureEstimate::value, json.key("statistics"));
  if (!is_first) write_statistics(scenario, &FigureEstimate::difference, json.key("differences"));
  json.end();
}

void write_best(const Choice& choice, const ExperimentResult& result, JsonWriter& json) {
  if (!choice.best) return json.raw("null");
  json.begin_object();
  json.key("scenario").value(*choice.best + 1);
  json.key("parameters").value(Setting::map("", result.scenarios[*choice.best].model.parameters));
  json.key("rivals").begin_list();
  for (const std::size_t rival : choice.rivals) json.value(rival + 1);
  json.end();
  json.end();
}

void write_texts(const std::vector<std::string>& texts, JsonWriter& json) {
  json.begin_list();
  for (const std::string& text : texts) json.value(text);
  json.end();
}

void write_design(const Design& design, JsonWriter& json) {
  json.begin_object();
  write_texts(design.parameters, json.key("parameters"));
  write_texts(design.names, json.key("names"));
  json.key("rows").begin_list();
  for (const std::vector<std::string>& row : design.rows) write_texts(row, json);
  json.end();
  json.end();
}

void write_members(const ExperimentResult& result, JsonWriter& json) {
  static constexpr std::array endings{"complete", "imprecise", "failed", "interrupted"};
  const Model& model = result.scenarios.front().model;
  json.key("format").value(results_format);
  json.key("model").value(model.name);
  json.key("seed").value(model.seed);
  json.key("ended").value(endings.at(static_cast<std::size_t>(result.ending)));
  if (!result.error.empty()) json.key("error").value(result.error);
  json.key("unit_seconds").value(model.clock.unit.one().seconds());
  json.key("swept").begin_list();
  for (const Sweep& sweep : result.sweeps) json.value(sweep.parameter);
  json.end();
  if (result.choice) write_best(*result.choice, result, json.key("best"));
  json.key("scenarios").begin_list();
  for (const ScenarioResult& scenario : result.scenarios)
    write_scenario(scenario, &scenario == &result.scenarios.front(), json);
  json.end();
}

void write_origin(const std::string& command, const InputFiles& inputs, const SavedRuns& saved,
                  JsonWriter& json) {
  json.key("version").value(AGGSIM_VERSION);
  json.key("command").value(command);
  json.key("digests").begin_list();
  for (const std::uint64_t digest : saved.scenario_digests()) json.value(fmt::format("{:016x}", digest));
  json.end();
  json.key("sources").begin_object();
  for (const auto& [path, text] : inputs.sources()) json.key(path).value(text);
  json.end();
}

constexpr std::size_t experiment_depth = 5;  // A line for each figure.

}  // namespace

std::string to_json(const ExperimentResult& result) {
  std::string text;
  JsonWriter json(text, experiment_depth);
  json.begin_object();
  write_members(result, json);
  json.end();
  return text;
}

std::string results_file(const ExperimentResult& result, const InputFiles& inputs, const SavedRuns& saved) {
  std::string text;
  JsonWriter json(text, experiment_depth);
  json.begin_object();
  write_members(result, json);
  write_origin(result.command, inputs, saved, json);
  if (!result.design.rows.empty()) write_design(result.design, json.key("design"));
  json.end();
  return text;
}

std::string results_file(const RunResult& run, const std::string& command, const InputFiles& inputs,
                         const SavedRuns& saved) {
  std::string text;
  JsonWriter json(text);
  json.begin_object();
  write_members(run, json);
  write_origin(command, inputs, saved, json);
  json.end();
  return text;
}

}  // namespace aggsim::coordinator
