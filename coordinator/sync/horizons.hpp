#pragma once

#include <vector>

#include "coordinator/sync/wiring.hpp"
#include "proto/core/tag_heap.hpp"

namespace aggsim::coordinator {

// For each host, a tag before which no further signal can reach it.
//
// A horizon that was once true stays true, so a stale one is safe, only narrower than it need be. In a
// large model a report is therefore passed on to the next few hosts alone, and earns credit towards a
// full shortest-path pass. That keeps the cost of a report the same however many hosts there are.
class Horizons {
 public:
  explicit Horizons(const Wiring& wiring);

  // The earliest that the host has to serve, counting the inputs that wait for it.
  Tag pending(HostId host) const { return pendings.of(host); }
  void set_pending(HostId host, Tag tag) { pendings.set(host, tag); }
  Tag quiet_until(HostId host) const { return hosts[host].quiet_until; }
  void promise_quiet(HostId host, Tag tag) { hosts[host].quiet_until = std::max(quiet_until(host), tag); }

  // A driver may send at `tag`, so any host may send from then on. It only ever rises.
  void expect_driver_at(Tag tag) { driver_tag = tag; }

  // Global model time.
  Tag global() const { return pendings.least(); }
  void add_global_holders(std::vector<HostId>& out) const;

  // Takes in what a host's report has changed, and adds those whose horizons may have risen to `risen`.
  void pass_on(HostId reporter, std::vector<HostId>& risen);
  void recompute(std::vector<HostId>& risen);

  Tag horizon(HostId host) const;
  // The same if the host itself sends nothing more. It is worked out in small models only.
  Tag open_horizon(HostId host);
  // The first tag after the earliest time at which another host can stop the run.
  Tag stop_cap(HostId host) const;
  // Whose signals bound its horizon, if anyone's.
  std::optional<HostId> bounded_by(HostId host) const;

 private:
  // The least delay from one host to another.
  struct Edge {
    HostId to;
    std::uint32_t slot;  // In the receiver's `bounds`.
    Duration delay;
  };
  struct Host {
    Tag quiet_until;
    Tag sends_from;  // It sends nothing before this.
    std::vector<Edge> edges;
    TagHeap bounds;  // For each edge that ends here, the earliest that it can still bring.
    std::vector<HostId> sources;
    Duration least_delay_in;
    std::optional<Duration> stop_delay;
  };

  void raise(HostId host, Tag earliest, std::vector<HostId>& risen);
  // Fills `solved` with each host's earliest tag, leaving out all that `silent` would cause.
  void solve(std::optional<HostId> silent);

  std::vector<Host> hosts;
  TagHeap pendings;
  TagHeap stops;  // For each host, the first tag after the earliest stop that it can cause.
  std::optional<Duration> least_stop_delay;
  Tag driver_tag = Tag::never();
  std::size_t pass_cost;
  std::size_t credit = 0;
  std::vector<Tag> solved;
  std::vector<std::pair<Tag, HostId>> frontier;
};

}  // namespace aggsim::coordinator
