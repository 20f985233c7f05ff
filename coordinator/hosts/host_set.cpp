// How hosts are started, watched, restarted and ended. Their messages are in host_messages.cpp.
#include "coordinator/hosts/host_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/recovery/recoverable_host.hpp"
#include "proto/wire/channel.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

constexpr auto sweep_interval = 100ms;
// A host that is told to go has this long, and as long again once it has been sent SIGTERM.
constexpr auto time_to_leave = 700ms;
// Between two tries to reach a machine.
constexpr auto retry_interval = 1s;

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
  // A remote host has a pipe for its input too, and another may have a segment.
  const std::size_t further = options.transport == Transport::shared ? fresh.size() : need.processors;
  reserve_descriptors(fresh.size(), 1, further);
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

void HostSet::shut_down(std::vector<std::unique_ptr<Host>> leaving) {
  if (leaving.empty()) return;
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  for (const auto& host : leaving) {
    retire(*host);
    by_peer.erase(host->peer);
    const bool told = !host->peer.empty() && tell(*host, goodbye);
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

void HostSet::restart(Host& host, Loss loss) {
  if (by_peer.erase(host.peer) > 0) {
    // It may be alive, behind a link that comes back.
    v1::Envelope notice;
    notice.mutable_failure()->set_what("the run took this host for lost, and has replaced it");
    tell(host, notice);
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
