#include "coordinator/experiment/json.hpp"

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
  json.key("scenarios").begin_list();
  for (const ScenarioResult& scenario : result.scenarios)
    write_scenario(scenario, &scenario == &result.scenarios.front(), json);
  json.end();
}

void write_origin(const std::string& command, const InputFiles& inputs, JsonWriter& json) {
  json.key("version").value(AGGSIM_VERSION);
  json.key("command").value(command);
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

std::string results_file(const ExperimentResult& result, const InputFiles& inputs) {
  std::string text;
  JsonWriter json(text, experiment_depth);
  json.begin_object();
  write_members(result, json);
  write_origin(result.command, inputs, json);
  json.end();
  return text;
}

std::string results_file(const RunResult& run, const std::string& command, const InputFiles& inputs) {
  std::string text;
  JsonWriter json(text);
  json.begin_object();
  write_members(run, json);
  write_origin(command, inputs, json);
  json.end();
  return text;
}

}  // namespace aggsim::coordinator
