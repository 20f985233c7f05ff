// A fleet at work: messages to and from its hosts, and what it makes of one that goes wrong.
#include "coordinator/run/fleet.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>

#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

// However fast messages come, hosts' output is read this often, so that none blocks on a full pipe.
constexpr auto output_interval = 5ms;
constexpr auto sweep_interval = 100ms;
// The connection of a dying process closes a moment before its exit can be seen, and the other way round.
constexpr auto time_to_exit = 1s;
constexpr auto time_for_last_message = 50ms;

HostFault reported_fault(HostId host, v1::Failure& failure) {
  HostFault fault(host, failure.what());
  fault.reported = true;
  fault.aggregate = failure.aggregate();
  if (failure.has_tag()) fault.tag = wire::read(failure.tag());
  fault.restless.assign(failure.restless().begin(), failure.restless().end());
  if (failure.has_sender()) fault.sender = failure.sender();
  fault.entity = failure.entity();
  fault.origin = failure.origin();
  if (failure.has_progress()) wire::read(*failure.mutable_progress(), fault.progress.emplace());
  return fault;
}

}  // namespace

bool Fleet::can(HostId host, v1::Capability capability) const {
  return std::ranges::count(hello(host).capabilities(), capability) > 0;
}

std::chrono::microseconds Fleet::round_trip() const {
  std::chrono::microseconds longest{};
  for (const auto& [connection, member] : by_connection) {
    if (member->by_tcp) longest = std::max(longest, wire::state_of_link(connection).round_trip);
  }
  return longest;
}

void Fleet::send(HostId host, v1::Envelope& envelope) {
  Member& member = *members[host];
  // It may have said why it left, so the blame waits for `receive`.
  if (!listener.send(member.peer, member.channel.seal(envelope))) note_gone(member);
}

std::optional<HostId> Fleet::take_message(v1::Envelope& envelope) {
  while (listener.receive(incoming)) {
    const auto known = by_peer.find(incoming.peer);
    if (known == by_peer.end()) {
      greet();
      continue;
    }
    Member& member = *known->second;
    std::optional<HostFault> fault;
    try {
      if (!incoming.whole) throw Error("it has more than one frame");
      member.channel.open(incoming.frame, envelope);
      if (!envelope.has_failure()) return member.id;
      fault = reported_fault(member.id, *envelope.mutable_failure());
    } catch (const Error& error) {
      malformed(member.id, error.what());
    }
    throw std::move(*fault);
  }
  return std::nullopt;
}

std::optional<HostId> Fleet::receive(v1::Envelope& envelope, std::chrono::milliseconds longest) {
  if (MachineClock::now() - last_wait > output_interval) wait(0ms);
  if (gone != nullptr) hear_out(*gone, envelope);
  if (!set_aside.empty()) {
    const HostId sender = set_aside.front().first;
    envelope.Swap(&set_aside.front().second);
    set_aside.pop_front();
    return sender;
  }
  const std::size_t unheard = awaited.size();
  if (const std::optional<HostId> sender = take_message(envelope)) return sender;
  if (awaited.size() == unheard) wait(std::min(longest, patience));
  return take_message(envelope);
}

void Fleet::hear_out(Member& member, v1::Envelope& envelope) {
  // Nothing more is sent, so the messages soon end. If one is a Failure, that is the better account.
  for (const auto deadline = MachineClock::now() + time_for_last_message; MachineClock::now() < deadline;
       wait(5ms)) {
    while (const std::optional<HostId> sender = take_message(envelope)) {
      if (*sender != member.id) set_aside.emplace_back(*sender, std::move(envelope));
    }
  }
  const auto status =
      member.process ? member.process->wait_until(MachineClock::now() + time_to_exit) : std::nullopt;
  if (status && member.remote)
    blame(member,
          member.remote->describe_exit(*status) + (Remote::ran_host(*status) ? address_advice(member) : ""));
  blame(member, (status ? describe_exit(*status) : "lost its connection") +
                    (member.hello ? "" : " before it connected"));
}

void Fleet::wait(std::chrono::milliseconds longest) {
  for (void* owner : poller.wait(longest)) {
    if (owner == &by_connection) {
      note_closed_connections();
    } else if (owner != &listener) {
      Member& member = *static_cast<Member*>(owner);
      member.process->read_output();
      if (member.process->output_has_ended()) member.output_watch = {};
    }
  }
  last_wait = MachineClock::now();
  if (last_wait - last_sweep <= sweep_interval) return;
  note_exits();
  if (listener.gate() != nullptr) check_links();
}

void Fleet::check_links() {
  note_closed_connections();
  listener.turn_out_strangers(awaited.size());
  vigil.look();
  for (const auto& [connection, member] : by_connection) {
    if (!member->by_tcp || member->retired || gone != nullptr) continue;
    // An attached host may be held in a debugger, so only its machine need answer.
    const bool silent = member->spec.start == Start::attached ? vigil.machine_is_silent(connection)
                                                              : vigil.process_is_silent(connection);
    if (!silent) continue;
    blame(*member,
          fmt::format("has not answered for {} s (--link-timeout); its machine or the link may be down",
                      options.link_seconds));
  }
}

void Fleet::retire(Member& member) {
  member.retired = true;
  if (gone == &member) gone = nullptr;
}

void Fleet::note_gone(Member& member) {
  if (gone == nullptr && !member.retired) gone = &member;
}

void Fleet::note_closed_connections() {
  while (const std::optional<int> connection = listener.closed()) {
    const auto found = by_connection.find(*connection);
    if (found == by_connection.end()) continue;
    note_gone(*found->second);
    by_connection.erase(found);
  }
}

void Fleet::note_exits() {
  last_sweep = last_wait;
  for (const auto& member : members) {
    if (member->process && member->process->status()) note_gone(*member);
  }
}

void Fleet::blame(Member& member, const std::string& what) {
  HostFault fault(member.id, what);
  if (member.process) {
    member.process->read_output();
    for (const std::string& line : member.process->last_lines()) {
      if (!member.remote || !Remote::is_start_line(line)) fault.last_output += "\n  " + as_utf8(line);
    }
  }
  throw std::move(fault);
}

void Fleet::malformed(HostId host, const std::string& why) {
  blame(*members[host], "sent a malformed message (" + why + ")");
}

}  // namespace aggsim::coordinator
