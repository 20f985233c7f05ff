#include "coordinator/simulation/collect_results.hpp"

#include <fmt/format.h>

#include "coordinator/common/text_format.hpp"
#include "coordinator/hosts/replies.hpp"
#include "coordinator/results/classes.hpp"
#include "coordinator/results/series.hpp"
#include "coordinator/simulation/stuck_entities.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::chrono::milliseconds time_to_answer_interrupt{2000};
constexpr std::size_t most_warnings = 20;

struct Outcome {
  bool known = false;
  std::vector<std::uint64_t> sent;
  std::vector<std::string> warnings;
};

int line_in_top_file(const Place& place) {
  int line = place.line;
  for (const SourceFile* file = place.file.get(); file->included_by; file = file->included_by.get()) {
    line = file->included_at;
  }
  return line;
}

void check_statistic_names(const v1::Results::Aggregate& message) {
  std::vector<std::string_view> names;
  names.reserve(message.statistics_size());
  for (const v1::Statistic& statistic : message.statistics()) names.emplace_back(statistic.name());
  std::ranges::sort(names);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    throw Error("two statistics are named " + quote(*twice));
}

AggregateResult read_aggregate(const AggregateSpec& spec, const PlacedAggregate& placed,
                               const v1::Results::Aggregate& message) {
  AggregateResult result = read_aggregate_result(message);
  result.name = spec.name;
  result.type = placed.type;
  result.line = line_in_top_file(spec.place);
  result.has_step = spec.step.has_value();
  return result;
}

void drop_series(AggregateResult& aggregate) {
  for (NamedFigures& statistic : aggregate.statistics) {
    statistic.figures.series.clear();
    statistic.figures.histogram = {};
  }
}

const std::vector<std::uint32_t>& members_in(const v1::Results& results, const DeployedHost& host) {
  if (static_cast<std::size_t>(results.aggregates_size()) != host.plan.aggregates.size())
    throw Error("its Results do not match its Setup");
  return host.plan.aggregates;
}

void count_signals(const Links& links, const std::vector<Outcome>& outcomes, RunResult& result) {
  for (const Links::Output& output : links.outputs) {
    const std::vector<std::uint64_t>& sent = outcomes[output.aggregate].sent;
    if (output.port >= sent.size()) continue;
    result.signals += sent[output.port];
    for (const std::size_t link : output.links) result.link_signals[link] = sent[output.port];
  }
}

void add_warnings(const Model& model, const std::vector<Outcome>& outcomes, RunResult& result) {
  std::size_t count = 0;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    const std::string& name = model.aggregates[index].name;
    if (!outcomes[index].known && ++count <= most_warnings) {
      result.warnings.push_back(name + ": it was too busy to give its results");
    }
    for (const std::string& warning : outcomes[index].warnings) {
      if (++count <= most_warnings) result.warnings.push_back(name + ": " + printable(warning));
    }
  }
  if (count > most_warnings)
    result.warnings.push_back(fmt::format("and {} more from aggregates", count - most_warnings));
  if (result.end < model.clock.warmup) {
    result.warnings.push_back(
        fmt::format("the run ended before its warm-up did, at {}, so the statistics were never cleared",
                    model.clock.unit.show(model.clock.warmup)));
  }
}

void warn_of_partial_results(const Model& model, const std::vector<Outcome>& outcomes, RunResult& result) {
  if (result.aggregates.empty()) return;
  std::vector<std::string> missing;
  for (std::size_t index = 0; index < outcomes.size(); ++index) {
    if (!outcomes[index].known) missing.push_back(model.aggregates[index].name);
  }
  result.warnings.push_back(
      fmt::format("the statistics are partial: they depend on how far each process had come when the run "
                  "failed, and lack those of {}",
                  list_names(missing, 6)));
}

std::vector<HostPlan> plans_of(const Deployment& deployment) {
  std::vector<HostPlan> plans;
  plans.reserve(deployment.hosts.size());
  for (const DeployedHost& host : deployment.hosts) plans.push_back(host.plan);
  return plans;
}

bool could_share_memory(const HostSet& host_set) {
  if (host_set.transport() == Transport::shared) return false;
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (host_set.spec(host).start == Start::here && host_set.can(host, v1::SHARED_MEMORY)) return true;
  }
  return false;
}

// A round trip costs as much as some hundreds of events.
void advise_on_round_trips(const Model& model, const Deployment& deployment, const HostSet& host_set,
                           RunResult& result) {
  if (result.worst_lag_seconds || result.round_trips < 1000 ||
      result.round_trips < 20 * deployment.hosts.size())
    return;
  double serving = 0;
  double in_windows = 0;
  for (const AggregateResult& aggregate : result.aggregates) serving += aggregate.machine_seconds;
  for (const HostResult& host : result.hosts) in_windows += host.working_seconds;
  if (result.events + result.signals > 100 * result.round_trips || serving > in_windows / 2) return;
  std::string cause = explain_round_trips(model, plans_of(deployment));
  if (cause.empty()) return;
  if (could_share_memory(host_set))
    cause += " With the processes as they are, --transport shared makes round trips several times faster.";
  result.warnings.push_back(
      fmt::format("{} {}: {}", speed_warning, count_of(result.round_trips, "round trip"), cause));
}

}  // namespace

AggregateResult read_aggregate_result(const v1::Results::Aggregate& message) {
  check_statistic_names(message);
  AggregateResult result{.local_time = wire::read(message.local_time()),
                         .events = message.events(),
                         .condition_tests = message.condition_tests(),
                         .machine_seconds = message.machine_seconds(),
                         .postponed = message.postponed(),
                         .longest_postponement = wire::read(message.longest_postponement()).since_start()};
  result.statistics.reserve(message.statistics_size());
  for (const v1::Statistic& statistic : message.statistics()) {
    result.statistics.push_back({statistic.name(), wire::read(statistic)});
  }
  sort_classes(result.statistics, &NamedFigures::name);
  return result;
}

bool collect_results(const Model& model, const Deployment& deployment, const Links& links,
                     const std::vector<bool>& busy, HostSet& host_set, RunResult& result,
                     std::optional<HostId> failed) {
  Replies answers(host_set, v1::Envelope::kResults, "to finish");
  v1::Envelope finish;
  wire::write(result.end, *finish.mutable_finish()->mutable_end());
  finish.mutable_finish()->set_idle(result.fell_idle);
  finish.mutable_finish()->set_locate_entities(deployment.may_deadlock);
  AllWhereabouts whereabouts(result.fell_idle || deployment.may_deadlock ? model.aggregates.size() : 0);
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (busy[host]) continue;
    host_set.send(host, finish);
    answers.expect(host);
  }
  std::vector<Outcome> outcomes(model.aggregates.size());
  result.aggregates.resize(model.aggregates.size());
  const auto take = [&](HostId host, v1::Envelope& envelope) {
    if (envelope.results().retire() || !host_set.can(host, v1::REUSE)) host_set.retire(host);
    auto& messages = *envelope.mutable_results()->mutable_aggregates();
    const std::vector<std::uint32_t>& members = members_in(envelope.results(), deployment.hosts[host]);
    // Each is freed as it is read, so that a large group's are not held twice.
    while (!messages.empty()) {
      const std::unique_ptr<v1::Results::Aggregate> message(messages.ReleaseLast());
      const std::uint32_t index = members[messages.size()];
      result.aggregates[index] =
          read_aggregate(model.aggregates[index], deployment.aggregates[index], *message);
      if (!result.keeps_series) drop_series(result.aggregates[index]);
      result.events += message->events();
      if (!whereabouts.empty() && message->has_whereabouts()) {
        check_whereabouts(message->whereabouts(), *deployment.aggregates[index].ports);
        whereabouts[index].Swap(message->mutable_whereabouts());
      }
      outcomes[index] = {true,
                         {message->sent().begin(), message->sent().end()},
                         {message->warnings().begin(), message->warnings().end()}};
    }
  };
  if (failed) answers.give_up_on(*failed);
  std::optional<HostFault> fault;
  for (bool ended = false; !ended;) {
    try {
      answers.collect(take, time_to_answer_interrupt);
      ended = true;
    } catch (const HostFault& one) {
      answers.give_up_on(one.host);
      if (!fault) fault = one;
    }
  }
  const std::size_t unheard =
      std::erase_if(result.aggregates, [](const AggregateResult& one) { return one.name.empty(); });
  count_signals(links, outcomes, result);
  if (failed || fault) {
    warn_of_partial_results(model, outcomes, result);
    if (!failed) throw std::move(*fault);
    return false;
  }
  add_warnings(model, outcomes, result);
  warn_of_growth(result);
  examine_entities(model, deployment, links, whereabouts, result);
  // The search for the place of a crash takes many round trips, and so does the live page.
  if (!model.is_driven && !host_set.has_restarted() && !result.is_watched)
    advise_on_round_trips(model, deployment, host_set, result);
  result.advice = advise_on_grouping(model, plans_of(deployment));
  return unheard == 0;
}

std::vector<std::string> collect_snapshot(const Model& model, const Deployment& deployment, HostSet& host_set,
                                          RunResult& result) {
  Replies replies(host_set, v1::Envelope::kResults, "to give its statistics");
  v1::Envelope request;
  wire::write(result.end, *request.mutable_snapshot()->mutable_time());
  std::vector<std::string> unable;
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (!host_set.can(host, v1::SNAPSHOTS)) {
      unable.push_back(host_set.spec(host).name);
      continue;
    }
    host_set.send(host, request);
    replies.expect(host);
  }
  result.aggregates.resize(model.aggregates.size());
  const auto take = [&](HostId host, v1::Envelope& envelope) {
    const std::vector<std::uint32_t>& members = members_in(envelope.results(), deployment.hosts[host]);
    for (int i = 0; i < envelope.results().aggregates_size(); ++i) {
      const v1::Results::Aggregate& message = envelope.results().aggregates(i);
      const AggregateSpec& spec = model.aggregates[members[i]];
      result.aggregates[members[i]] = read_aggregate(spec, deployment.aggregates[members[i]], message);
      for (const std::string& warning : message.warnings()) {
        if (result.warnings.size() < most_warnings)
          result.warnings.push_back(spec.name + ": " + printable(warning));
      }
    }
  };
  if (!replies.collect(take, time_to_answer_interrupt)) throw Interrupted();
  std::erase_if(result.aggregates, [](const AggregateResult& one) { return one.name.empty(); });
  return unable;
}

}  // namespace aggsim::coordinator
