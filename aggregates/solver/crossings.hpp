#pragma once

#include <functional>

#include "aggregates/solver/network.hpp"

namespace aggsim::solver {

// Finds the first nanosecond at which a member has something to react to.
class CrossingSearch {
 public:
  // `move` brings the states, and the values that conditions read, to a time.
  CrossingSearch(Network& its_network, std::vector<Member*> with_events, std::function<void(Time)> move);

  bool has_members() const { return !members.empty(); }
  // Tests that many evenly spaced times after `from`, and between them wherever a condition comes close to
  // changing. `after_event` adds times very near `from`, where a condition may change twice in a short while.
  std::optional<Time> find(Time from, Time to, int points, bool after_event);

 private:
  bool changed_at(Time time, std::vector<double>& distances);
  Time bisect(Time unchanged, Time changed);
  std::optional<Time> probe_dips(Time from, Time to);

  Network& network;
  std::vector<Member*> members;
  std::function<void(Time)> move_to;
  std::array<std::vector<double>, 3> recent;  // The distances at the last three evenly spaced times.
  std::vector<double> ignored;
};

}  // namespace aggsim::solver
