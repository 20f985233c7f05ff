#pragma once

#include "aggregates/solver/coupling.hpp"

namespace aggsim::solver {

// Chooses the communication steps: by their error, and so that they end at events. Both repeat steps from a
// saved state.
class StepControl {
 public:
  using Events = Coupling::Events;

  StepControl(Network& its_network, Coupling& its_coupling, Period its_period,
              std::optional<double> its_tolerance);

  // One accepted step, no further than `limit`. True if it ended at an event.
  bool step(Time limit, Events events);

 private:
  static constexpr Nanoseconds shortest = 2;

  bool has_event(const std::vector<Member*>& members);
  std::optional<Time> trial(Time end, Events events);
  std::optional<Time> locate(Time end, Events events);
  bool controlled_step(Time limit, Events events, double tolerance);
  double error_against_coarse(double tolerance, Duration length);

  Network& network;
  Coupling& coupling;
  Period period;
  std::optional<double> wanted_tolerance;
  std::vector<Member*> returning_early;  // These report the times of their events.
  std::vector<Member*> with_events;      // The events of these must be located by search.
  std::vector<double> at_start;
  std::vector<double> coarse;
  Time counted_from;
  std::uint64_t steps = 0;  // Since `counted_from`.
};

}  // namespace aggsim::solver
