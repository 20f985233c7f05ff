#pragma once

#include "coordinator/hosts/host.hpp"
#include "coordinator/launch/scratch.hpp"
#include "coordinator/transport/listener.hpp"
#include "proto/wire/connection_info.hpp"

namespace aggsim::coordinator {

// Starts a host as a child or through a shell on another machine, or writes the ticket that attaches it.
class HostStarter {
 public:
  // All five must outlive it, and it must outlive the hosts.
  HostStarter(const LaunchOptions& launch, const Scratch& folder, const Listener& socket, Segments& shared,
              const wire::LivenessMonitor& monitor)
      : options(launch), scratch(folder), listener(socket), segments(shared), liveness(monitor) {}

  // False if too many remote ones are starting, so that it must be tried again. Throws HostFault.
  bool start(Host& host);

 private:
  wire::ConnectionInfo connection_info_for(Host& host);
  void start_here(Host& host, Command command);
  void start_remote(Host& host, Command command, const std::string& address, Launcher::Turn turn);
  void offer_ticket(const Host& host, const wire::ConnectionInfo& info);
  void show_output(const Host& host, std::string_view line) const;

  const LaunchOptions& options;
  const Scratch& scratch;
  const Listener& listener;
  Segments& segments;
  const wire::LivenessMonitor& liveness;
};

}  // namespace aggsim::coordinator
