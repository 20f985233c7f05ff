// How HostSet carries messages: by the socket or a segment, and through a tap or a journal.
#include <fmt/format.h>

#include <algorithm>

#include "coordinator/hosts/host_set.hpp"
#include "coordinator/recovery/recoverable_host.hpp"
#include "proto/wire/channel.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

// However fast messages come, hosts' output is read this often, so that none blocks on a full pipe.
constexpr auto output_interval = 5ms;
// The exit of a dying process can be seen a moment before its last message.
constexpr auto time_for_last_message = 50ms;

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

bool HostSet::transmit(Host& host, const auto& numbered, bool is_window) {
  if (host.segment) {
    if (is_window && host.segment->send(numbered)) return true;
    host.segment->announce(numbered.number);
  }
  socket_is_due = true;
  return listener.send(host.peer, numbered.frame());
}

bool HostSet::tell(Host& host, v1::Envelope& envelope) {
  return transmit(host, host.channel.number(envelope), envelope.has_advance());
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
  if (!tell(host, envelope)) note_lost(host);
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
      if (*sender != host.id || host.recovery) deferred.emplace_back(*sender, std::exchange(envelope, {}));
    }
  }
  if (!host.is_silent) host.fail_as_lost();
  host.fail(fmt::format("has not answered for {} s (--link-timeout); its machine or the link may be down",
                        options.link_seconds),
            Loss::cut_off);
}

}  // namespace aggsim::coordinator
