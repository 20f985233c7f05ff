#pragma once

#include "aggregates/solver/step_control.hpp"

namespace aggsim::solver {

// Whether steps can be repeated so that they end at a crossing.
bool can_locate(const std::vector<Member*>& members);

// The members of a solver as one system, which knows nothing of tags or signals.
class System {
 public:
  System(std::vector<Member*> members, std::vector<Solver::Link> links, Unit unit);

  // Call these in this order. The second may be repeated, with new inputs.
  void initialise(Period period);
  void solve_initial_values();
  void leave_initialisation(Period period, std::optional<double> tolerance, std::optional<Time> until);

  Time time() const { return network.state.time; }
  // The time that it had reached, if `advance` has thrown.
  Time reached() const { return std::max(time(), continuous && !coupling ? continuous->reached : Time()); }
  // Goes on to `limit`, or to the first event.
  void advance(Time limit);
  // Handles the events of the present time, with the inputs that have been read if there are any. True if any
  // has happened since the last call.
  bool settle(bool with_inputs, bool with_watches);
  std::optional<Time> next_event() const;

  Network network;
  bool has_events;   // State events, whose times are not known in advance.
  bool looks_ahead;  // It finds their times by advancing ahead of the clock.

 private:
  bool has_state_event();

  Continuous::Events events;
  std::optional<Evaluation> initial_values;
  std::unique_ptr<Continuous> continuous;
  std::unique_ptr<Coupling> coupling;  // These two are null if there is no stepper.
  std::unique_ptr<StepControl> control;
  std::vector<Member*> mutating_members;
  std::vector<Member*> watchers;
  std::vector<Member*> ready;
  std::vector<double> before;
  bool has_advanced = false;  // Since it last settled.
  bool propagates_jump =
      false;  // The next step is minimal, because a condition waits for a jump to pass a stepper.
};

}  // namespace aggsim::solver
