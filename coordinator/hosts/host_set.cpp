#include "coordinator/hosts/host_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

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

HostFault reported_fault(HostId id, v1::Failure& failure) {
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
      starter(options, scratch, listener, liveness) {
  socket_watches.push_back(poller.watch(listener.message_descriptor(), &listener));
  socket_watches.push_back(poller.watch(listener.event_descriptor(), &by_connection));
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
  if (fresh.empty()) return;
  allocate(fresh);
  await_hellos(std::move(fresh));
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
  // A remote host has a pipe for its input too, which is half of what a host needs.
  reserve_descriptors(fresh.size() + (need.processors + 1) / 2);
  if (by_tcp && listener.authenticator() == nullptr) {
    listener.open_port(options.listen.value_or(TcpAddress()), liveness);
    socket_watches.push_back(poller.watch(listener.authenticator()->descriptor(), &by_connection));
    note_closed_connections();
  }
  const auto since = MachineClock::now();
  const auto say = [this](std::string_view line) { options.context.say(line); };
  for (Progress progress(options.context); need.processors > 0 && !options.launcher->allocate(need, say);) {
    options.context.throw_if_interrupted();
    wait(std::chrono::milliseconds(0));
    if (progress.due()) progress.waiting("waiting in Slurm's queue", since);
  }
}

void HostSet::await_hellos(std::vector<Host*> unstarted) {
  v1::Envelope early;
  Progress progress(options.context);
  while (!pending.empty() || !unstarted.empty()) {
    std::erase_if(unstarted, [&](Host* host) {
      if (options.context.interrupted() || !starter.start(*host)) return false;
      if (host->process) host->output_watch = poller.watch(host->process->output(), host);
      pending.add(*host);
      return true;
    });
    options.context.throw_if_interrupted();
    if (const std::optional<HostId> sender = receive(early))
      malformed(*sender, wire::name_of(early) + " came before Setup");
    if (!pending.empty()) pending.check_timeouts(options.connect_seconds, progress);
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
  if (host->spec.start != Start::attached) return;
  host->machine = incoming.origin();
  options.context.say(fmt::format("{} has been attached, from {}", quote(host->spec.name), host->machine));
}

void HostSet::shut_down(std::vector<std::unique_ptr<Host>> leaving) {
  if (leaving.empty()) return;
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  for (const auto& host : leaving) {
    retire(*host);
    by_peer.erase(host->peer);
    const bool told = !host->peer.empty() && listener.send(host->peer, host->channel.encode(goodbye));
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
  // It may have said why it left, so the fault waits for `receive`.
  if (!listener.send(host.peer, host.channel.encode(envelope))) note_lost(host);
}

std::optional<HostId> HostSet::take_message(v1::Envelope& envelope) {
  while (listener.receive(incoming)) {
    const auto known = by_peer.find(incoming.peer);
    if (known == by_peer.end()) {
      accept_new_peer();
      continue;
    }
    Host& host = *known->second;
    std::optional<HostFault> fault;
    try {
      if (!incoming.whole) throw Error("it has more than one frame");
      host.channel.decode(incoming.frame, envelope);
      if (host.tap) host.tap(envelope);
      if (!envelope.has_failure()) return host.id;
      fault = reported_fault(host.id, *envelope.mutable_failure());
    } catch (const Error& error) {
      host.fail_as_malformed(error.what());
    }
    throw std::move(*fault);
  }
  return std::nullopt;
}

std::optional<HostId> HostSet::receive(v1::Envelope& envelope, std::chrono::milliseconds longest) {
  if (MachineClock::now() - last_wait > output_interval) wait(0ms);
  if (lost != nullptr) report_lost(*lost, envelope);
  if (!deferred.empty()) {
    const HostId sender = deferred.front().first;
    envelope.Swap(&deferred.front().second);
    deferred.pop_front();
    if (envelope.has_failure()) throw reported_fault(sender, *envelope.mutable_failure());
    return sender;
  }
  const std::size_t still_pending = pending.size();
  if (const std::optional<HostId> sender = take_message(envelope)) return sender;
  if (pending.size() == still_pending) wait(std::min(longest, longest_wait));
  return take_message(envelope);
}

void HostSet::report_lost(Host& host, v1::Envelope& envelope) {
  // Nothing more is sent, so the messages soon end. If one is a Failure, that is the better account.
  for (const auto deadline = MachineClock::now() + time_for_last_message; MachineClock::now() < deadline;
       wait(5ms)) {
    while (const std::optional<HostId> sender = take_message(envelope)) {
      if (*sender != host.id) deferred.emplace_back(*sender, std::move(envelope));
    }
  }
  host.fail_as_lost();
}

void HostSet::wait(std::chrono::milliseconds longest) {
  for (void* owner : poller.wait(longest)) {
    if (owner == &by_connection) {
      note_closed_connections();
    } else if (owner != &listener) {
      Host& host = *static_cast<Host*>(owner);
      host.process->read_output();
      if (host.process->output_has_ended()) host.output_watch = {};
    }
  }
  last_wait = MachineClock::now();
  if (last_wait - last_sweep <= sweep_interval) return;
  options.context.observer->on_poll();
  note_exits();
  if (listener.authenticator() != nullptr) check_links();
}

void HostSet::check_links() {
  note_closed_connections();
  listener.close_unknown_connections(pending.size());
  liveness.tick();
  for (const auto& [connection, host] : by_connection) {
    if (!host->by_tcp || host->retired || lost != nullptr) continue;
    // An attached host may be held in a debugger, so only its machine need answer.
    const bool silent = host->spec.start == Start::attached ? liveness.machine_is_silent(connection)
                                                            : liveness.process_is_silent(connection);
    if (!silent) continue;
    host->fail(fmt::format("has not answered for {} s (--link-timeout); its machine or the link may be down",
                           options.link_seconds));
  }
}

void HostSet::retire(Host& host) {
  host.retired = true;
  if (lost == &host) lost = nullptr;
}

void HostSet::note_lost(Host& host) {
  if (lost == nullptr && !host.retired) lost = &host;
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
