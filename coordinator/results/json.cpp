#include "coordinator/results/json.hpp"

#include <aggsim/dates.hpp>
#include <array>

#include "coordinator/results/series.hpp"

namespace aggsim::coordinator {
namespace {

void write_times(const RunResult& result, JsonWriter& json) {
  json.key("time").begin_object();
  json.key("unit_seconds").value(result.clock.unit.one().seconds());
  json.key("model").value(result.clock.unit.count(result.end));
  json.key("real");
  result.clock.origin ? json.value(real_time(*result.clock.origin, result.end)) : json.raw("null");
  json.key("machine_seconds").value(result.machine_seconds);
  json.key("coordinator_seconds").value(result.coordinator_seconds);
  if (result.worst_lag_seconds) json.key("worst_lag_seconds").value(result.worst_lag_seconds);
  json.end();
}

void write_work(const RunResult& result, JsonWriter& json) {
  json.key("work").begin_object();
  json.key("processes").value(result.hosts.size());
  json.key("events").value(result.events);
  json.key("signals").value(result.signals);
  json.key("round_trips").value(result.round_trips);
  json.key("on_shared_memory").value(std::uint64_t{result.on_shared_memory});
  json.key("restarts").value(std::uint64_t{result.restarts});
  json.end();
}

void write_aggregate(const AggregateResult& aggregate, Unit unit, JsonWriter& json) {
  json.key(aggregate.name).begin_object();
  json.key("type").value(aggregate.type);
  json.key("local_time").value(unit.count(aggregate.local_time));
  json.key("events").value(aggregate.events);
  json.key("condition_tests").value(aggregate.condition_tests);
  if (aggregate.has_step) {
    json.key("postponed").value(aggregate.postponed);
    json.key("longest_postponement").value(unit.count(aggregate.longest_postponement));
  }
  json.key("machine_seconds").value(aggregate.machine_seconds);
  json.end();
}

void write_figures(const Figures& figures, JsonWriter& json) {
  json.begin_object();
  each_figure(figures,
              [&](const char* figure, std::optional<double> value) { json.key(figure).value(value); });
  json.end();
}

void write_deadlock(const std::optional<Deadlock>& deadlock, JsonWriter& json) {
  if (!deadlock) return json.raw("null");
  json.begin_object();
  json.key("since").value(deadlock->since);
  json.key("aggregates").begin_list();
  for (const std::string& name : deadlock->aggregates) json.value(name);
  json.end();
  json.end();
}

}  // namespace

const char* name_of(Ending ending) {
  static constexpr std::array names{"until", "stop", "idle", "interrupted", "failed"};
  return names.at(static_cast<std::size_t>(ending));
}

void write_members(const RunResult& result, JsonWriter& json) {
  json.key("format").value(results_format);
  json.key("model").value(result.model);
  json.key("seed").value(result.seed);
  json.key("ended").value(name_of(result.ending));
  if (!result.error.empty()) json.key("error").value(result.error);
  if (is_partial(result)) json.key("partial").raw("true");
  json.key("parameters").value(Setting::map("", result.parameters));
  write_times(result, json);
  write_work(result, json);
  json.key("aggregates").begin_object();
  for (const AggregateResult& aggregate : result.aggregates)
    write_aggregate(aggregate, result.clock.unit, json);
  json.end();
  json.key("statistics").begin_object();
  for (const AggregateResult& aggregate : result.aggregates) {
    for (const NamedFigures& statistic : aggregate.statistics)
      write_figures(statistic.figures, json.key(aggregate.name + "." + statistic.name));
  }
  for (const NamedFigures& output : result.outputs) write_figures(output.figures, json.key(output.name));
  json.end();
  write_deadlock(result.deadlock, json.key("deadlock"));
  json.key("warnings").begin_list();
  for (const std::string& warning : result.warnings) json.value(warning);
  for (const std::string& warning : thinning_warnings({&result})) json.value(warning);
  json.end();
}

std::string to_json(const RunResult& result) {
  std::string text;
  JsonWriter json(text);
  json.begin_object();
  write_members(result, json);
  json.end();
  return text;
}

}  // namespace aggsim::coordinator
