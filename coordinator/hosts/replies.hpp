#pragma once

#include <functional>
#include <set>

#include "coordinator/hosts/host_set.hpp"

namespace aggsim::coordinator {

// Waits for one message of a given kind from each of several hosts.
class Replies {
 public:
  // `doing` ends the sentence "waiting for HOST ...".
  Replies(HostSet& hosts, v1::Envelope::BodyCase kind, std::string doing)
      : host_set(hosts), wanted(kind), activity(std::move(doing)) {}

  void expect(HostId host) { awaited.insert(host); }
  // After that host's fault. From then on, the others have a few seconds to answer.
  void give_up_on(HostId host);
  // An Error from `take` is the sender's fault. Gives false if some are still silent `grace` after an
  // interrupt, or long after a fault. Throws HostFault.
  bool collect(const std::function<void(HostId, v1::Envelope&)>& take, std::chrono::milliseconds grace);
  const std::set<HostId>& silent() const { return awaited; }

 private:
  HostSet& host_set;
  v1::Envelope::BodyCase wanted;
  std::string activity;
  std::set<HostId> awaited;
  std::optional<MachineClock::time_point> deadline;
};

}  // namespace aggsim::coordinator
