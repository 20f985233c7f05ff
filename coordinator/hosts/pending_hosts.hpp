#pragma once

#include <unordered_map>

#include "coordinator/common/progress.hpp"
#include "coordinator/hosts/host.hpp"
#include "coordinator/transport/listener.hpp"

namespace aggsim::coordinator {

// The hosts that have been started and have not yet sent their Hello.
class PendingHosts {
 public:
  void add(Host& host) { by_name[host.spec.name] = &host; }
  void remove(const Host& host);
  std::size_t size() const { return by_name.size(); }
  bool empty() const { return by_name.empty(); }

  // Reads the first message of an unknown peer. Gives the host whose Hello it is, which is then no longer
  // pending, or null if it is ignored or refused. Throws HostFault.
  Host* accept(Listener& listener, const Listener::Incoming& incoming);
  // These need one to be pending. The first throws HostFault if it has taken too long.
  void check_timeouts(double connect_seconds) const;
  void show(Progress& progress) const;

 private:
  Host& most_urgent() const;

  std::unordered_map<std::string, Host*> by_name;
  std::vector<std::string> garbled;  // Peers whose first message was no Hello.
};

}  // namespace aggsim::coordinator
