#include "coordinator/hosts/host_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/recovery/recoverable_host.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

// However fast messages come, hosts' output is read this often, so that none blocks on a full pipe.
constexpr auto output_interval = 5ms;
constexpr auto sweep_interval = 100ms;
// A host that is told to go has this long, and as long again once it has been sent SIGTERM.
constexpr auto time_to_leave = 700ms;
// The exit of a dying process can be seen a moment before its last message.
constexpr auto time_for_last_message = 50ms;
// Between two tries to reach a machine.
constexpr auto retry_interval = 1s;

HostFault reported_fault(HostId id, v1::Failure failure) {
  HostFault fault(id, failure.what());
  fault.reported = true;
  fault.aggregate = failure.aggregate();
  if (failure.has_tag()) fault.tag = wire::read(failure.tag());
  fault.looping.assign(failure.restless().begin(), failure.restless().end());
  if (failure.has_sender()) fault.sender = failure.sender();
  fault.entity = failure.entity();
  fault.origin = failure.origin();
  if (failure.has_progress()) wire::read(*failure.mutable_progress(), fault.progress.emplace());
  return fault;
}

}  // namespace

HostSet::HostSet(const LaunchOptions& launch)
    : options(launch),
      liveness(launch.link_seconds),
      listener(scratch.folder()),
      starter(options, scratch, listener, segments, liveness),
      restarts(options, scratch.folder()) {
  socket_watches.push_back(poller.watch(listener.message_descriptor(), &listener));
  socket_watches.push_back(poller.watch(listener.event_descriptor(), &by_connection));
  socket_watches.push_back(poller.watch(segments.descriptor(), &segments));
  note_closed_connections();
}

HostSet::~HostSet() { shut_down(std::move(hosts)); }

void HostSet::launch(const std::vector<HostSpec>& specs) {
  std::map<HostSpec, std::unique_ptr<Host>> kept;
  std::vector<std::unique_ptr<Host>> leaving;
  for (auto& host : std::exchange(hosts, {})) {
    if (host->retired) {
      leaving.push_back(std::move(host));
    } else {
      kept[host->spec].swap(host);
    }
  }
  std::vector<Host*> fresh;
  for (const HostSpec& spec : specs) {
    auto found = kept.extract(spec);
    hosts.push_back(found ? std::move(found.mapped()) : std::make_unique<Host>(Host{spec}));
    hosts.back()->id = static_cast<HostId>(hosts.size() - 1);
    if (found) continue;
    Host& host = *hosts.back();
    if (spec.start == Start::embedded) {
      host.embedded = options.embedded.make_host();
      host.embedded->introduce(host.hello.emplace());
    } else {
      fresh.push_back(&host);
    }
  }
  for (auto& [spec, host] : kept) leaving.push_back(std::move(host));
  shut_down(std::move(leaving));
  restarts.begin_run(hosts);
  if (fresh.empty()) return;
  allocate(fresh);
  unstarted = std::move(fresh);
  await_hellos();
}

void HostSet::allocate(const std::vector<Host*>& fresh) {
  ResourceRequest need;
  bool by_tcp = options.listen.has_value();
  for (const Host* host : fresh) {
    const HostSpec& spec = host->spec;
    by_tcp = by_tcp || spec.start != Start::here;
    if (spec.start != Start::remote) continue;
    ++need.processors;
    if (!spec.machine.empty()) need.machines.insert(spec.machine);
  }
  // A remote host has a pipe for its input too, and another may have a segment: half of what a host needs.
  const std::size_t further = options.transport == Transport::shared ? fresh.size() : need.processors;
  reserve_descriptors(fresh.size() + (further + 1) / 2);
  if (by_tcp && listener.authenticator() == nullptr) {
    listener.open_port(options.listen.value_or(TcpAddress()), liveness);
    socket_watches.push_back(poller.watch(listener.authenticator()->descriptor(), &by_connection));
    note_closed_connections();
  }
  const auto since = MachineClock::now();
  // The allocation keeps it, and outlasts this set.
  const auto say = [observer = options.context.observer](std::string_view line) {
    observer->on_message(line);
  };
  for (Progress progress(options.context); need.processors > 0 && !options.launcher->allocate(need, say);) {
    options.context.throw_if_interrupted();
    wait(std::chrono::milliseconds(0));
    if (progress.due()) progress.waiting("waiting in Slurm's queue", since);
  }
}

void HostSet::start_hosts_that_are_due() {
  for (Host* const host : std::vector(unstarted)) {
    if (options.context.interrupted() || host->started > MachineClock::now() || !starter.start(*host))
      continue;
    std::erase(unstarted, host);
    if (host->process) host->output_watch = poller.watch(host->process->output(), host);
    pending.add(*host);
  }
}

void HostSet::await_hellos() {
  v1::Envelope early;
  Progress progress(options.context);
  while (!pending.empty() || !unstarted.empty()) {
    options.context.throw_if_interrupted();
    if (const std::optional<HostId> sender = receive(early))
      malformed(*sender, wire::name_of(early) + " came before Setup");
    if (!pending.empty() && progress.due()) pending.show(progress);
  }
}

void HostSet::accept_new_peer() {
  Host* const host = pending.accept(listener, incoming);
  if (host == nullptr) return;
  // An earlier connection may have had the same number.
  note_closed_connections();
  by_connection[incoming.connection()] = host;
  by_peer[host->peer] = host;
  listener.admit(incoming.connection());
  wire::enlarge_send_buffer(incoming.connection());
  host->unreachable_since.reset();
  if (host->recovery) send_what_is_due(*host);
  if (host->spec.start != Start::attached) return;
  host->machine = incoming.origin();
  options.context.say(fmt::format("{} has been attached, from {}", quote(host->spec.name), host->machine));
}

bool HostSet::transmit(Host& host, const auto& numbered, bool is_window) {
  if (host.segment) {
    if (is_window && host.segment->send(numbered)) return true;
    host.segment->announce(numbered.number);
  }
  socket_is_due = true;
  return listener.send(host.peer, numbered.frame());
}

void HostSet::shut_down(std::vector<std::unique_ptr<Host>> leaving) {
  if (leaving.empty()) return;
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  for (const auto& host : leaving) {
    retire(*host);
    by_peer.erase(host->peer);
    const bool told = !host->peer.empty() && transmit(*host, host->channel.number(goodbye));
    if (!told && host->process) host->process->terminate();
  }
  std::erase_if(by_connection, [](const auto& entry) { return entry.second->retired; });
  std::erase_if(leaving, [](const auto& host) { return !host->process; });
  auto deadline = MachineClock::now() + time_to_leave;
  for (const auto& host : leaving) {
    if (!host->process->wait_until(deadline)) host->process->terminate();
  }
  deadline += time_to_leave;
  for (const auto& host : leaving) host->process->wait_until(deadline);
}

bool HostSet::can(HostId id, v1::Capability capability) const {
  return std::ranges::count(hello(id).capabilities(), capability) > 0;
}

std::chrono::microseconds HostSet::round_trip() const {
  std::chrono::microseconds longest{};
  for (const auto& [connection, host] : by_connection) {
    if (host->by_tcp) longest = std::max(longest, wire::state_of_link(connection).round_trip);
  }
  return longest;
}

void HostSet::send(HostId id, v1::Envelope& envelope) {
  Host& host = *hosts[id];
  if (host.tap) host.tap(envelope);
  if (host.embedded) {
    if (!host.embedded->answer(envelope, deferred.emplace_back(id, v1::Envelope()).second))
      deferred.pop_back();
    return;
  }
  if (!host.recovery) return transmit_request(host, envelope);
  host.recovery->add_request(envelope);
  send_what_is_due(host);
}

void HostSet::send(HostId id, Advance& window) {
  Host& host = *hosts[id];
  if (!host.tap && !host.embedded && !host.recovery) {
    if (!transmit(host, host.channel.number(window), true)) note_lost(host);
    return;
  }
  v1::Advance& message = *window_envelope.mutable_advance();
  message.Clear();
  wire::write(window, message);
  send(id, window_envelope);
  // Reuse the buffer.
  if (message.has_inputs()) window.inputs.payloads.swap(*message.mutable_inputs()->mutable_payloads());
}

void HostSet::transmit_request(Host& host, v1::Envelope& envelope) {
  // It may have said why it left, so the fault waits for `receive`.
  if (!transmit(host, host.channel.number(envelope), envelope.has_advance())) note_lost(host);
}

void HostSet::send_what_is_due(Host& host) {
  while (!host.peer.empty() && std::ranges::count(lost, &host) == 0) {
    v1::Envelope* const message = host.recovery->next_message();
    if (message == nullptr) return;
    transmit_request(host, *message);
  }
}

bool HostSet::is_for_run(Host& host, const v1::Envelope& reply) {
  try {
    const bool is_new = host.recovery->take_reply(reply);
    restarts.check_journal();
    if (!reply.has_failure()) send_what_is_due(host);
    return is_new;
  } catch (const Error& error) {
    throw HostFault(host.id, error.what());
  }
}

std::optional<HostSet::Arrival> HostSet::next_arrival() {
  OwnedSegment* ready = nullptr;
  while (ready == nullptr && (holds_incoming || socket_is_due)) {
    if (!std::exchange(holds_incoming, false)) socket_is_due = listener.receive(incoming);
    if (!socket_is_due) break;
    const auto known = by_peer.find(incoming.peer);
    if (known == by_peer.end()) {
      if (!replaced_peers.contains(incoming.peer)) accept_new_peer();
      continue;
    }
    Host& host = *known->second;
    if (!incoming.whole) host.fail_as_malformed("it has more than one frame");
    if (!host.segment || !host.segment->is_ready()) return Arrival{host, incoming.frame.to_string_view()};
    holds_incoming = true;
    ready = host.segment.get();
  }
  if (ready == nullptr) ready = segments.first_ready();
  if (ready == nullptr) return std::nullopt;
  Host& host = *static_cast<Host*>(ready->owner());
  if (const std::optional<std::string_view> bytes = ready->take()) return Arrival{host, *bytes};
  host.segment.reset();
  if (host.retired) return std::nullopt;
  host.fail("has overwritten its shared memory, as a stray pointer may");
}

std::optional<HostId> HostSet::take_message(Destination& destination) {
  v1::Envelope& envelope = destination.envelope;
  while (const std::optional<Arrival> arrival = next_arrival()) {
    Host& host = arrival->host;
    std::optional<HostFault> fault;
    try {
      destination.has_report = destination.report != nullptr && !host.tap && !host.recovery &&
                               host.channel.decode_window(arrival->bytes, *destination.report);
      if (!destination.has_report) host.channel.decode(arrival->bytes, envelope);
      if (!destination.has_report && envelope.has_failure())
        fault = reported_fault(host.id, envelope.failure());
    } catch (const Error& error) {
      host.fail_as_malformed(error.what());
    }
    if (host.segment && (destination.has_report || envelope.has_report() || fault))
      host.segment->stop_waiting();
    if (host.recovery && !is_for_run(host, envelope)) {
      if (MachineClock::now() - last_wait > output_interval) wait(0ms);
      continue;
    }
    if (host.tap) host.tap(envelope);
    if (fault) throw std::move(*fault);
    return host.id;
  }
  return std::nullopt;
}

std::optional<HostId> HostSet::receive(v1::Envelope& envelope, std::chrono::milliseconds longest) {
  Destination destination{envelope};
  return receive_or_restart(destination, longest);
}

std::optional<HostId> HostSet::receive(Report& report, std::chrono::milliseconds longest) {
  Destination destination{report_envelope, &report};
  const std::optional<HostId> sender = receive_or_restart(destination, longest);
  if (sender && !destination.has_report) read_report(*sender, report_envelope, report);
  return sender;
}

void HostSet::read_report(HostId sender, v1::Envelope& envelope, Report& report) const {
  try {
    if (!envelope.has_report()) throw Error(wire::name_of(envelope) + " came where a Report was due");
    wire::read(*envelope.mutable_report(), report);
  } catch (const Error& error) {
    malformed(sender, error.what());
  }
}

std::optional<HostId> HostSet::receive_or_restart(Destination& destination,
                                                  std::chrono::milliseconds longest) {
  try {
    return receive_or_fail(destination, longest);
  } catch (HostFault& fault) {
    Host& host = *hosts[fault.host];
    if (fault.loss != Loss::none && host.recovery && host.recovery->has_finished()) {
      retire(host);
    } else if (restarts.allows(host, fault)) {
      restart(host, fault.loss);
    } else {
      throw;
    }
    return std::nullopt;
  }
}

std::optional<HostId> HostSet::spin_for_message(Destination& destination) {
  std::optional<HostId> sender;
  spinner.spin_until([&] {
    if (segments.awaits_notification() || by_peer.size() > segments.size()) wait(0ms);
    sender = take_message(destination);
    return sender.has_value();
  });
  return sender;
}

std::optional<HostId> HostSet::receive_or_fail(Destination& destination, std::chrono::milliseconds longest) {
  v1::Envelope& envelope = destination.envelope;
  if (!unstarted.empty()) start_hosts_that_are_due();
  if (MachineClock::now() - last_wait > output_interval) wait(0ms);
  if (!lost.empty()) report_lost(*lost.front(), envelope);
  if (!deferred.empty()) {
    const HostId sender = deferred.front().first;
    envelope.Swap(&deferred.front().second);
    deferred.pop_front();
    if (envelope.has_failure()) throw reported_fault(sender, std::move(*envelope.mutable_failure()));
    return sender;
  }
  const std::size_t still_pending = pending.size();
  if (const std::optional<HostId> sender = take_message(destination)) return sender;
  if (segments.polls_any() && longest > 0ms) {
    if (const std::optional<HostId> sender = spin_for_message(destination)) return sender;
  }
  if (!pending.empty()) pending.check_timeouts(options.connect_seconds);
  if (pending.size() == still_pending && lost.empty() && segments.prepare_to_sleep())
    wait(std::min(longest, longest_wait));
  return take_message(destination);
}

void HostSet::report_lost(Host& host, v1::Envelope& envelope) {
  Destination destination{envelope};
  segments.sweep();
  // Nothing more is sent, so the messages soon end. If one is a Failure, that is the better account.
  for (const auto deadline = MachineClock::now() + time_for_last_message; MachineClock::now() < deadline;
       wait(5ms)) {
    while (const std::optional<HostId> sender = take_message(destination)) {
      if (*sender != host.id || host.recovery) deferred.emplace_back(*sender, std::move(envelope));
    }
  }
  if (!host.is_silent) host.fail_as_lost();
  host.fail(fmt::format("has not answered for {} s (--link-timeout); its machine or the link may be down",
                        options.link_seconds),
            Loss::cut_off);
}

void HostSet::restart(Host& host, Loss loss) {
  if (by_peer.erase(host.peer) > 0) {
    // It may be alive, behind a link that comes back.
    v1::Envelope notice;
    notice.mutable_failure()->set_what("the run took this host for lost, and has replaced it");
    transmit(host, host.channel.number(notice));
    replaced_peers.insert(host.peer);
  }
  if (host.remote && loss == Loss::cut_off) options.launcher->avoid(host.machine);
  std::erase_if(by_connection, [&](const auto& entry) { return entry.second == &host; });
  std::erase(lost, &host);
  pending.remove(host);
  host.disconnect();
  host.started = MachineClock::now() + (host.unreachable_since ? retry_interval : 0s);
  unstarted.push_back(&host);
}

bool HostSet::is_restarting(HostId id) const {
  return hosts[id]->recovery && hosts[id]->recovery->is_replaying();
}

void HostSet::wait(std::chrono::milliseconds longest) {
  for (void* owner : poller.wait(longest)) {
    if (owner == &by_connection) {
      note_closed_connections();
    } else if (owner == &listener) {
      socket_is_due = true;
    } else if (owner == &segments) {
      segments.read_notifications();
    } else {
      Host& host = *static_cast<Host*>(owner);
      host.process->read_output();
      if (host.process->output_has_ended()) host.output_watch = {};
    }
  }
  last_wait = MachineClock::now();
  if (last_wait - last_sweep <= sweep_interval) return;
  options.context.observer->on_poll();
  note_exits();
  segments.sweep();
  if (listener.authenticator() != nullptr) check_links();
}

void HostSet::check_links() {
  note_closed_connections();
  listener.close_unknown_connections(pending.size());
  liveness.tick();
  for (const auto& [connection, host] : by_connection) {
    if (!host->by_tcp || host->retired || !lost.empty()) continue;
    // An attached host may be held in a debugger, so only its machine need answer.
    const bool silent = host->spec.start == Start::attached ? liveness.machine_is_silent(connection)
                                                            : liveness.process_is_silent(connection);
    host->is_silent = silent;
    if (silent) note_lost(*host);
  }
}

void HostSet::retire(Host& host) {
  host.retired = true;
  std::erase(lost, &host);
  std::erase(unstarted, &host);
  pending.remove(host);
}

void HostSet::note_lost(Host& host) {
  if (!host.retired && std::ranges::count(lost, &host) == 0) lost.push_back(&host);
}

void HostSet::note_closed_connections() {
  while (const std::optional<int> connection = listener.closed()) {
    const auto found = by_connection.find(*connection);
    if (found == by_connection.end()) continue;
    note_lost(*found->second);
    by_connection.erase(found);
  }
}

void HostSet::note_exits() {
  last_sweep = last_wait;
  for (const auto& host : hosts) {
    if (host->process && host->process->status()) note_lost(*host);
  }
}

}  // namespace aggsim::coordinator
