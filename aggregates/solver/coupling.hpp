#pragma once

#include "aggregates/solver/continuous.hpp"

namespace aggsim::solver {

// One communication step of a system with steppers (Gauss-Seidel). Each member's inputs are interpolated
// linearly between their values at the two ends of the step. A source that has yet to step is extrapolated.
class Coupling {
 public:
  using Events = Continuous::Events;

  Coupling(Network& its_network, Continuous& its_equations, Period its_period, std::optional<Time> its_until);

  // Once the members have left initialisation, with the inputs that each then had.
  void start(std::vector<std::vector<double>> inputs);

  // Returns the time of the first event, if it stopped at one. With Events::stop the state must then be
  // restored. With Events::handle, an early return ends the step for all members.
  std::optional<Time> step(Time end, Events events);
  // An estimate of the last step's error, from how far its values lay from the extrapolated ones.
  double deviation() const { return last_deviation; }
  // Whether a state depends on the value in that slot.
  bool is_integrated(std::size_t slot) const { return weights[slot] > 0; }

  // After inputs have come or members have reacted. `before` has the earlier values.
  void note_jumps(const std::vector<double>& before);
  // Whether a condition of the member reads a value that shows its jump only after the next step.
  bool waits_for_jump(const Member& member) const;

 private:
  // What a task of the schedule advances or evaluates.
  struct TaskTarget {
    std::optional<std::uint32_t> stepper;
    const Network::Part* part = nullptr;  // If neither, it is the integration.
  };

  std::vector<Schedule::Task> make_tasks();
  void weigh_deviations();
  bool is_stale(std::uint32_t part) const {
    return !network.state.stale.empty() && network.state.stale[part];
  }
  void mark_stale();
  bool is_due(std::size_t stepper, Time end) const;
  void extrapolate(const Member& member, Duration ahead);
  void interpolate(const Moment& moment);
  std::optional<Time> run_block(const Schedule::Block& block, Time end, Events events);
  std::optional<Time> step_member(std::size_t stepper, Time end, const std::vector<double>& inputs,
                                  bool may_return_early);
  void take_slopes(const Member& member, Duration length);
  void finish_step(Time end);

  Network& network;
  Continuous& continuous;
  Period period;
  std::optional<Time> until;
  std::vector<TaskTarget> targets;
  std::vector<Member*> others;  // The members that are not Steppers.
  Schedule schedule;
  Digraph followers;            // For each part, those that depend on it.
  std::vector<double> weights;  // For each value, the factor from its deviation to its error.
  std::vector<double> at_start;
  std::vector<double> kept;
  std::vector<double> first_inputs;
  std::vector<double> last_inputs;
  std::vector<std::pair<std::uint32_t, Time>> stepped;
  bool has_integrated = false;
  double last_deviation = 0;
};

}  // namespace aggsim::solver
