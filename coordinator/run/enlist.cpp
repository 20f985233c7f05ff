// How a fleet sets each host going: as a child, by way of a shell on another machine, or with a ticket.
#include <fmt/format.h>
#include <sys/random.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>

#include "coordinator/launch/python.hpp"
#include "coordinator/launch/shell.hpp"
#include "coordinator/run/console.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/interrupt.hpp"
#include "coordinator/run/progress.hpp"

namespace aggsim::coordinator {
namespace {

// So that the host's own account of a cut link comes first.
constexpr double watcher_margin_seconds = 1;

std::string new_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) system_failure("cannot get random bytes", errno);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// No aggregate's name has a "-", so the two kinds cannot clash.
std::string ticket_name(const std::string& host, HostId id) {
  constexpr std::size_t longest = 64;
  return is_name(host) && host.size() <= longest ? host + ".ticket" : fmt::format("host-{}.ticket", id + 1);
}

void pass_on(const std::string& host, std::string_view line) {
  console::say(fmt::format("[{}] {}", host, line));
}

}  // namespace

void Fleet::make_room(const std::vector<Member*>& fresh) {
  Need need;
  bool by_tcp = options.listen.has_value();
  for (const Member* member : fresh) {
    const HostSpec& spec = member->spec;
    by_tcp = by_tcp || spec.start != Start::here;
    if (spec.start != Start::remote) continue;
    ++need.processors;
    if (!spec.machine.empty()) need.machines.insert(spec.machine);
  }
  // A remote host has a pipe for its input too, which is half of what a host needs.
  reserve_descriptors(fresh.size() + (need.processors + 1) / 2);
  if (by_tcp && listener.gate() == nullptr) {
    listener.open_port(options.listen.value_or(TcpAddress()), vigil);
    socket_watches.push_back(poller.watch(listener.gate()->descriptor(), &by_connection));
    note_closed_connections();
  }
  const auto since = MachineClock::now();
  for (Progress progress; need.processors > 0 && !options.launcher->make_room(need, &console::say);) {
    if (interrupted()) throw Interrupted();
    wait(std::chrono::milliseconds(0));
    if (progress.due()) progress.waiting("waiting in Slurm's queue", since);
  }
}

wire::Invitation Fleet::invite(Member& member) {
  member.token = new_token();
  member.by_tcp = options.listen || member.spec.start != Start::here;
  if (!member.by_tcp) return {listener.address(), member.spec.name, member.token};
  TcpAddress address = listener.port();
  if (address.host.empty()) address.host = member.spec.start == Start::here ? "127.0.0.1" : own_address();
  const Gate& gate = *listener.gate();
  return {address.endpoint(),
          member.spec.name,
          member.token,
          gate.server_key(),
          gate.host_keys().public_key,
          gate.host_keys().secret_key,
          fmt::to_string(options.link_seconds)};
}

bool Fleet::start(Member& member) {
  const HostSpec& spec = member.spec;
  Launcher::Turn turn = spec.start == Start::remote ? options.launcher->take_turn() : nullptr;
  if (spec.start == Start::remote && !turn) return false;
  const wire::Invitation invitation = invite(member);
  try {
    if (spec.start == Start::attached) {
      offer_ticket(member, invitation);
    } else {
      Command command = with_python({spec.command, spec.folder, spec.environment});
      std::ranges::copy(invitation.variables(), std::back_inserter(command.environment));
      turn ? start_remote(member, std::move(command), invitation.address, std::move(turn))
           : start_here(member, std::move(command));
      member.output_watch = poller.watch(member.process->output(), &member);
    }
  } catch (const Error& error) {
    blame(member, fmt::format("did not start ({})", error.what()));
  }
  member.started = MachineClock::now();
  awaited[spec.name] = &member;
  return true;
}

void Fleet::start_here(Member& member, Command command) {
  command.environment.push_back(fmt::format("{}={}", wire::scratch_variable, scratch.folder()));
  member.process = std::make_unique<Process>(
      command, scratch.group(), [name = member.spec.name](std::string_view line) { pass_on(name, line); });
}

void Fleet::start_remote(Member& member, Command command, const std::string& address, Launcher::Turn turn) {
  const TcpAddress& port = listener.port();
  const Errand errand{std::move(command), address, port.host.empty() ? port.port : std::uint16_t{0},
                      options.link_seconds + watcher_margin_seconds};
  member.machine = member.spec.machine;
  member.remote.emplace(options.launcher->shell_on(member.machine, member.spec.name), errand,
                        std::move(turn));
  member.process = member.remote->open(scratch.group(), [this, &member](std::string_view line) {
    Remote& remote = *member.remote;
    if (remote.has_started() || !Remote::is_start_line(line)) return pass_on(member.spec.name, line);
    remote.note_start(line);
    options.launcher->keep_alive(remote.lifeline(), vigil.interval());
    if (member.machine.empty()) member.machine = as_utf8(remote.node());
    member.started = MachineClock::now();
  });
}

void Fleet::offer_ticket(const Member& member, const wire::Invitation& invitation) {
  const std::string path = scratch.folder() + "/" + ticket_name(member.spec.name, member.id);
  invitation.save_ticket(path);
  console::say(fmt::format(
      "Waiting at {} for {} to be attached. Here, or on a machine that has a copy of the ticket, run:\n"
      "  aggsim attach {} -- COMMAND",
      invitation.address, quote(member.spec.name), shell_word(path)));
}

}  // namespace aggsim::coordinator
