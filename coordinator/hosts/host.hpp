#pragma once

#include <chrono>
#include <memory>

#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/launch/process.hpp"
#include "coordinator/launch/remote.hpp"
#include "coordinator/transport/poller.hpp"
#include "coordinator/transport/segments.hpp"
#include "proto/wire/channel.hpp"
#include "proto/wire/embedded_host.hpp"

namespace aggsim::coordinator {

class RecoverableHost;

using MachineClock = std::chrono::steady_clock;

inline double seconds_between(MachineClock::time_point from, MachineClock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

using MessageTap = std::function<void(const v1::Envelope&)>;

// One host's process and connection, whether it is a child, on another machine, attached or embedded.
struct Host {
  HostSpec spec;
  HostId id = 0;
  std::string machine;
  std::string token;
  bool by_tcp = false;
  std::optional<Remote> remote;
  std::unique_ptr<Process> process;  // The host, or its ssh or srun. Null for an attached one.
  Poller::Watch output_watch;
  MachineClock::time_point started;  // Before that, the earliest that it may be.
  std::optional<v1::Hello> hello;    // It stays through a restart.
  std::string peer;                  // Empty until its process has connected.
  wire::Channel channel;
  std::unique_ptr<OwnedSegment> segment;         // Null unless its windows go through shared memory.
  std::unique_ptr<wire::EmbeddedHost> embedded;  // It then has no process or connection.
  MessageTap tap;
  std::shared_ptr<RecoverableHost> recovery;                  // Null unless it may be restarted.
  std::optional<MachineClock::time_point> unreachable_since;  // Of its machine, in a restart.
  bool is_silent = false;                                     // For longer than the link's timeout.
  bool retired = false;

  // These throw a HostFault, with the end of its output. `what` follows its name.
  [[noreturn]] void fail(const std::string& what, Loss loss = Loss::none) const;
  [[noreturn]] void fail_as_malformed(const std::string& why) const;
  // For one whose process or connection has ended.
  [[noreturn]] void fail_as_lost() const;

  // Ends its process, and forgets the connection.
  void disconnect();

  // For a message about a remote host that has started and not connected. Empty for any other.
  std::string address_advice() const;
};

}  // namespace aggsim::coordinator
