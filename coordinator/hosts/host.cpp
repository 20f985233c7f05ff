#include "coordinator/hosts/host.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <aggsim/text.hpp>
#include <csignal>

namespace aggsim::coordinator {
namespace {

Loss loss_by(std::optional<int> wait_status) {
  if (!wait_status) return Loss::cut_off;
  const int signal = WIFSIGNALED(*wait_status) ? WTERMSIG(*wait_status) : 0;
  return signal == SIGKILL || signal == SIGTERM || signal == SIGHUP ? Loss::killed : Loss::crashed;
}

}  // namespace

void Host::fail(const std::string& what, Loss loss) const {
  HostFault fault(id, what);
  fault.loss = loss;
  if (process) {
    process->read_output();
    for (const std::string& line : process->last_lines()) {
      if (!remote || !Remote::is_start_line(line)) fault.last_output += "\n  " + as_utf8(line);
    }
  }
  throw std::move(fault);
}

void Host::fail_as_malformed(const std::string& why) const { fail("sent a malformed message (" + why + ")"); }

void Host::fail_as_lost() const {
  // The connection of a dying process closes a moment before its exit can be seen.
  constexpr std::chrono::seconds time_to_exit{1};
  const auto status = process ? process->wait_until(MachineClock::now() + time_to_exit) : std::nullopt;
  if (status && remote) {
    fail(remote->describe_exit(*status) + (Remote::ran_host(*status) ? address_advice() : ""),
         loss_by(remote->host_status(*status)));
  }
  fail((status ? describe_exit(*status) : "lost its connection") +
           (peer.empty() ? " before it connected" : ""),
       loss_by(status));
}

void Host::disconnect() {
  output_watch = {};
  process.reset();
  remote.reset();
  segment.reset();
  peer.clear();
  is_silent = false;
}

std::string Host::address_advice() const {
  if (!peer.empty() || !remote || !remote->has_started()) return "";
  return fmt::format(" (it was to connect to {}; --listen HOST:PORT sets another address)",
                     remote->address());
}

}  // namespace aggsim::coordinator
