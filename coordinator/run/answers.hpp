#pragma once

#include <functional>
#include <set>

#include "coordinator/run/fleet.hpp"

namespace aggsim::coordinator {

// Waits for one message of a given kind from each of several hosts.
class Answers {
 public:
  // `doing` ends the sentence "waiting for HOST ...".
  Answers(Fleet& hosts, v1::Envelope::BodyCase kind, std::string doing)
      : fleet(hosts), wanted(kind), activity(std::move(doing)) {}

  void expect(HostId host) { owing.insert(host); }
  // After that host's fault. From then on, the others have a few seconds to answer.
  void give_up_on(HostId host);
  // An Error from `take` is the sender's fault. Gives false if some are still silent `grace` after an
  // interrupt, or long after a fault. Throws HostFault.
  bool collect(const std::function<void(HostId, v1::Envelope&)>& take, std::chrono::milliseconds grace);
  const std::set<HostId>& silent() const { return owing; }

 private:
  Fleet& fleet;
  v1::Envelope::BodyCase wanted;
  std::string activity;
  std::set<HostId> owing;
  std::optional<MachineClock::time_point> deadline;
};

}  // namespace aggsim::coordinator
