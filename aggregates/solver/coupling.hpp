#pragma once

#include "aggregates/solver/continuous.hpp"

namespace aggsim::solver {

// One communication step of a system with steppers (Gauss-Seidel). Each member is given the straight line
// between the values of its inputs at the two ends of the step. A source that has yet to step is
// extrapolated.
class Coupling {
 public:
  using Events = Continuous::Events;

  Coupling(Network& its_network, Continuous& its_equations, Period its_period, std::optional<Time> its_until);

  // Once the members have left initialisation, with the inputs that each then had.
  void start(std::vector<std::vector<double>> inputs);

  // Gives the time of the first event, if it stopped for one. The state is then good only for restoring,
  // unless events are handled: an early return then ends the step for all.
  std::optional<Time> step(Time end, Events events);
  // An estimate of the last step's error, from how far its values lay from the extrapolated ones.
  double deviation() const { return last_deviation; }
  // Whether a state depends on that one of the values.
  bool is_integrated(std::size_t slot) const { return weights[slot] > 0; }

  // After inputs have come or members have reacted. `before` has the values from before that.
  void note_jumps(const std::vector<double>& before);
  // Whether a condition of the member reads a value that shows its jump only after the next step.
  bool waits_for_jump(const Member& member) const;

 private:
  // What a task of the schedule is.
  struct Job {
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
  std::vector<Job> jobs;
  std::vector<Member*> others;  // The members that are no steppers.
  Schedule schedule;
  Digraph followers;            // For each part, those that depend on it.
  std::vector<double> weights;  // For each value, what its deviation says of the error.
  std::vector<double> at_start;
  std::vector<double> kept;
  std::vector<double> first_inputs;
  std::vector<double> last_inputs;
  std::vector<std::pair<std::uint32_t, Time>> stepped;
  bool has_integrated = false;
  double last_deviation = 0;
};

}  // namespace aggsim::solver
