#include "coordinator/experiment/saved_form.hpp"

#include <saved.pb.h>

#include <aggsim/error.hpp>
#include <algorithm>

#include "coordinator/experiment/mean_series.hpp"
#include "coordinator/results/series.hpp"
#include "coordinator/simulation/collect_results.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

std::string bytes_of(const google::protobuf::MessageLite& message) {
  std::string bytes;
  if (!message.SerializeToString(&bytes)) throw Error("a run's results are too large to save");
  return bytes;
}

template <class Message>
Message parse(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) throw Error("a saved record cannot be read");
  return message;
}

void write(const NamedFigures& statistic, v1::Statistic& message) {
  message.set_name(statistic.name);
  wire::write(statistic.figures, message);
}

void read_profiles(const google::protobuf::RepeatedPtrField<saved::Profile>& profiles,
                   std::vector<NamedFigures>& statistics) {
  if (profiles.size() != std::ssize(statistics)) return;
  auto statistic = statistics.begin();
  for (const saved::Profile& profile : profiles)
    (statistic++)->profile.assign(profile.means().begin(), profile.means().end());
}

void write(const AggregateResult& aggregate, saved::Run::Aggregate& message) {
  message.set_name(aggregate.name);
  message.set_type(aggregate.type);
  message.set_line(aggregate.line);
  message.set_has_step(aggregate.has_step);
  v1::Results::Aggregate& found = *message.mutable_found();
  wire::write(aggregate.local_time, *found.mutable_local_time());
  found.set_events(aggregate.events);
  found.set_condition_tests(aggregate.condition_tests);
  found.set_machine_seconds(aggregate.machine_seconds);
  found.set_postponed(aggregate.postponed);
  wire::write(aggregate.longest_postponement, *found.mutable_longest_postponement());
  const bool has_profiles =
      std::ranges::any_of(aggregate.statistics, [](const NamedFigures& one) { return !one.profile.empty(); });
  for (const NamedFigures& statistic : aggregate.statistics) {
    write(statistic, *found.add_statistics());
    if (has_profiles)
      message.add_profiles()->mutable_means()->Add(statistic.profile.begin(), statistic.profile.end());
  }
}

AggregateResult read(const saved::Run::Aggregate& message) {
  AggregateResult aggregate = read_aggregate_result(message.found());
  aggregate.name = message.name();
  aggregate.type = message.type();
  aggregate.line = message.line();
  aggregate.has_step = message.has_step();
  read_profiles(message.profiles(), aggregate.statistics);
  return aggregate;
}

void write(const HostResult& host, saved::Run::Host& message) {
  message.set_name(host.name);
  message.set_machine(host.machine);
  message.set_windows(host.windows);
  message.set_working_seconds(host.working_seconds);
  for (const HostResult::Wait& wait : host.waits) {
    saved::Run::Host::Wait& entry = *message.add_waits();
    entry.set_host(wait.host);
    entry.set_seconds(wait.seconds);
  }
}

HostResult read(const saved::Run::Host& message) {
  HostResult host{message.name(), message.machine(), message.windows(), message.working_seconds()};
  for (const saved::Run::Host::Wait& wait : message.waits())
    host.waits.push_back({wait.host(), wait.seconds()});
  return host;
}

void write(const Deadlock& deadlock, saved::Run::Deadlock& message) {
  message.set_since(deadlock.since);
  for (const std::string& name : deadlock.aggregates) message.add_aggregates(name);
  message.set_stuck(deadlock.stuck);
  message.set_size(deadlock.size);
  for (const Deadlock::Member& member : deadlock.members) {
    saved::Run::Deadlock::Member& entry = *message.add_members();
    entry.set_entity(member.entity);
    entry.set_holds(member.holds);
    entry.set_waits_for(member.waits_for);
    entry.set_since(member.since);
  }
}

Deadlock read(const saved::Run::Deadlock& message) {
  Deadlock deadlock{message.since(),
                    {message.aggregates().begin(), message.aggregates().end()},
                    message.stuck(),
                    message.size()};
  for (const saved::Run::Deadlock::Member& member : message.members())
    deadlock.members.push_back({member.entity(), member.holds(), member.waits_for(), member.since()});
  return deadlock;
}

}  // namespace

std::string encode(const Identity& identity) {
  saved::Identity message;
  message.set_version(identity.version);
  message.set_model(identity.model);
  message.set_seed(identity.seed);
  message.set_parameters(identity.parameters);
  message.set_digest(identity.digest);
  for (const auto& [path, digest] : identity.inputs) {
    saved::Identity::Input& input = *message.add_inputs();
    input.set_path(path);
    input.set_digest(digest);
  }
  return bytes_of(message);
}

Identity decode_identity(const std::string& bytes) {
  const auto message = parse<saved::Identity>(bytes);
  Identity identity{message.version(), message.model(), message.seed(), message.parameters(),
                    message.digest()};
  for (const saved::Identity::Input& input : message.inputs()) identity.inputs[input.path()] = input.digest();
  return identity;
}

std::string encode(const RunResult& run) {
  saved::Run message;
  message.set_ending(static_cast<std::uint32_t>(run.ending));
  wire::write(run.end, *message.mutable_end());
  message.set_machine_seconds(run.machine_seconds);
  message.set_coordinator_seconds(run.coordinator_seconds);
  if (run.worst_lag_seconds) message.set_worst_lag_seconds(*run.worst_lag_seconds);
  message.set_events(run.events);
  message.set_signals(run.signals);
  message.set_round_trips(run.round_trips);
  message.set_restarts(run.restarts);
  message.set_on_shared_memory(run.on_shared_memory);
  for (const AggregateResult& aggregate : run.aggregates) write(aggregate, *message.add_aggregates());
  for (const HostResult& host : run.hosts) write(host, *message.add_hosts());
  message.mutable_link_signals()->Add(run.link_signals.begin(), run.link_signals.end());
  for (const std::string& warning : run.warnings) message.add_warnings(warning);
  message.set_examined(run.examined);
  message.set_profile_parts(run.profile_parts);
  if (run.deadlock) write(*run.deadlock, *message.mutable_deadlock());
  for (const GrowingQueue& queue : run.growing) {
    saved::Run::GrowingQueue& entry = *message.add_growing();
    entry.set_aggregate(queue.aggregate);
    entry.set_level(queue.level);
    entry.set_rate(queue.rate);
    entry.set_reached(queue.reached);
  }
  return bytes_of(message);
}

RunResult decode_run(const std::string& bytes, const Model& model, std::uint64_t replication) {
  const auto message = parse<saved::Run>(bytes);
  RunResult run{model.name, model.seed, replication, model.parameters, model.clock};
  run.ending = static_cast<Ending>(message.ending());
  run.end = wire::read(message.end());
  run.machine_seconds = message.machine_seconds();
  run.coordinator_seconds = message.coordinator_seconds();
  if (message.has_worst_lag_seconds()) run.worst_lag_seconds = message.worst_lag_seconds();
  run.events = message.events();
  run.signals = message.signals();
  run.round_trips = message.round_trips();
  run.restarts = message.restarts();
  run.on_shared_memory = message.on_shared_memory();
  for (const saved::Run::Aggregate& aggregate : message.aggregates())
    run.aggregates.push_back(read(aggregate));
  for (const saved::Run::Host& host : message.hosts()) run.hosts.push_back(read(host));
  run.link_signals.assign(message.link_signals().begin(), message.link_signals().end());
  run.warnings.assign(message.warnings().begin(), message.warnings().end());
  run.examined = message.examined();
  run.profile_parts = std::min<std::size_t>(message.profile_parts(), most_profile_parts);
  if (message.has_deadlock()) run.deadlock = read(message.deadlock());
  for (const saved::Run::GrowingQueue& queue : message.growing())
    run.growing.push_back({queue.aggregate(), queue.level(), queue.rate(), queue.reached()});
  if (!run.examined) run.growing = growing_queues(run);
  return run;
}

std::string encode_records(const RunResult& run, const std::vector<Chunks>& chunks) {
  saved::Records message;
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const RecordPart& part = run.records.at(index);
    saved::Records::Part& entry = *message.add_parts();
    entry.mutable_columns()->Add(part.columns.begin(), part.columns.end());
    entry.set_given(part.given);
    entry.set_follows_first_entity(part.follows_first_entity);
    entry.mutable_unfilled()->Add(part.unfilled.begin(), part.unfilled.end());
    entry.mutable_attributes()->Add(part.attributes.begin(), part.attributes.end());
    entry.set_rows(part.rows);
    entry.set_is_ascii(part.is_ascii);
    entry.mutable_chunks()->Add(chunks[index].begin(), chunks[index].end());
  }
  for (const NamedFigures& signal : run.recorded) {
    write(signal, *message.add_signals());
    message.add_profiles()->mutable_means()->Add(signal.profile.begin(), signal.profile.end());
  }
  return bytes_of(message);
}

std::vector<Chunks> decode_records(const std::string& bytes, RunResult& run) {
  const auto message = parse<saved::Records>(bytes);
  std::vector<Chunks> chunks;
  for (const saved::Records::Part& entry : message.parts()) {
    run.records.push_back({{entry.columns().begin(), entry.columns().end()},
                           entry.given(),
                           entry.follows_first_entity(),
                           {entry.unfilled().begin(), entry.unfilled().end()},
                           {entry.attributes().begin(), entry.attributes().end()},
                           entry.rows(),
                           entry.is_ascii()});
    chunks.emplace_back(entry.chunks().begin(), entry.chunks().end());
  }
  for (const v1::Statistic& signal : message.signals())
    run.recorded.push_back({signal.name(), wire::read(signal)});
  read_profiles(message.profiles(), run.recorded);
  return chunks;
}

}  // namespace aggsim::coordinator
