#include "coordinator/hosts/host_starter.hpp"

#include <fmt/format.h>
#include <sys/random.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>

#include "coordinator/launch/python.hpp"
#include "coordinator/launch/shell.hpp"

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

}  // namespace

wire::ConnectionInfo HostStarter::connection_info_for(Host& host) {
  // A copy of a ticket serves again after a restart.
  if (host.token.empty() || host.spec.start != Start::attached) host.token = new_token();
  host.by_tcp = options.listen || host.spec.start != Start::here;
  if (!host.by_tcp) return {listener.address(), host.spec.name, host.token};
  TcpAddress address = listener.port();
  if (address.host.empty()) address.host = host.spec.start == Start::here ? "127.0.0.1" : own_address();
  const CurveAuthenticator& authenticator = *listener.authenticator();
  return {address.endpoint(),
          host.spec.name,
          host.token,
          authenticator.server_key(),
          authenticator.host_keys().public_key,
          authenticator.host_keys().secret_key,
          fmt::to_string(options.link_seconds)};
}

bool HostStarter::start(Host& host) {
  const HostSpec& spec = host.spec;
  Launcher::Turn turn = spec.start == Start::remote ? options.launcher->take_turn() : nullptr;
  if (spec.start == Start::remote && !turn) return false;
  const wire::ConnectionInfo info = connection_info_for(host);
  try {
    if (spec.start == Start::attached) {
      offer_ticket(host, info);
    } else {
      Command command = with_python({spec.command, spec.folder, spec.environment}, options.context.programs);
      std::ranges::copy(info.variables(), std::back_inserter(command.environment));
      turn ? start_remote(host, std::move(command), info.address, std::move(turn))
           : start_here(host, std::move(command));
    }
  } catch (const Error& error) {
    host.fail(fmt::format("did not start ({})", error.what()));
  }
  host.started = MachineClock::now();
  return true;
}

void HostStarter::show_output(const Host& host, std::string_view line) const {
  options.context.say(fmt::format("[{}] {}", host.spec.name, line));
}

void HostStarter::start_here(Host& host, Command command) {
  command.environment.push_back(fmt::format("{}={}", wire::scratch_variable, scratch.folder()));
  if (options.transport == Transport::shared)
    host.segment = std::make_unique<OwnedSegment>(segments, host.token, &host);
  command.environment.push_back(
      fmt::format("{}={}", wire::segment_variable, host.segment ? host.segment->path() : ""));
  command.environment.push_back(
      fmt::format("{}={}", wire::notify_variable, host.segment ? segments.notify_path() : ""));
  host.process = std::make_unique<Process>(command, scratch.group(),
                                           [this, &host](std::string_view line) { show_output(host, line); });
}

void HostStarter::start_remote(Host& host, Command command, const std::string& address, Launcher::Turn turn) {
  const TcpAddress& port = listener.port();
  const RemoteCommand remote_command{std::move(command), options.context.programs, address,
                                     port.host.empty() ? port.port : std::uint16_t{0},
                                     options.link_seconds + watcher_margin_seconds};
  // After a restart, it is the node that Slurm chose.
  if (host.machine.empty()) host.machine = host.spec.machine;
  host.remote.emplace(options.launcher->shell_on(host.machine, host.spec.name), remote_command,
                      std::move(turn));
  host.process = host.remote->open(scratch.group(), [this, &host](std::string_view line) {
    Remote& remote = *host.remote;
    if (remote.has_started() || !Remote::is_start_line(line)) return show_output(host, line);
    remote.note_start(line);
    options.launcher->keep_alive(remote.lifeline(), liveness.interval());
    if (!remote.node().empty()) host.machine = as_utf8(remote.node());
    host.started = MachineClock::now();
  });
}

void HostStarter::offer_ticket(const Host& host, const wire::ConnectionInfo& info) {
  const std::string path = scratch.folder() + "/" + ticket_name(host.spec.name, host.id);
  info.save_ticket(path);
  options.context.say(fmt::format(
      "Waiting at {} for {} to be attached. Here, or on a machine that has a copy of the ticket, run:\n"
      "  aggsim attach {} -- COMMAND",
      info.address, quote(host.spec.name), shell_word(path)));
}

}  // namespace aggsim::coordinator
