#pragma once

#include "aggregates/solver/crossings.hpp"
#include "aggregates/solver/method.hpp"
#include "aggregates/solver/schedule.hpp"

namespace aggsim::solver {

// The members that are not Steppers, as one system of differential and algebraic equations.
class Continuous {
 public:
  // What a step does about the events within it.
  enum class Events { stop, ignore, handle };

  static constexpr std::uint64_t most_steps = 5'000'000;  // In one period.

  Continuous(Network& its_network, Period its_period, std::optional<double> tolerance);

  // Brings their outputs up to date.
  void evaluate(Time time) { outputs.run({time, network.unit}); }
  // Integrates from the network's time to `end`. If it stops at an event, it returns that time. Either way
  // only the states are updated, not the outputs.
  std::optional<Time> integrate(Time end, Events events);
  // Event iteration: calls `react` on those members until none changes anything. The outputs must be up to
  // date before, and are up to date afterwards.
  void react(Time time, const std::vector<Member*>& reacting);

  // The earliest time event of `mutating_members`.
  std::optional<Time> next_event() const;

  // Interpolates the outputs of steppers at a moment within their steps.
  std::function<void(const Moment&)> interpolate;
  std::vector<Member*> mutating_members;  // Those that change values when they react.
  bool had_event = false;                 // Since it was last cleared.
  Time reached;                           // The time reached, for error messages.

 private:
  void load(const Moment& moment);
  void move_to(Time time);
  void rates(const double* x, double t, double* dxdt);
  void member_rates(const Equations::Block& block, const Moment& moment, double* dxdt);
  std::optional<Time> advance(Time from, Time end, CrossingSearch* search);
  Time take_step(Time end);
  bool complete_step(Time time);
  [[noreturn]] void fail_in(std::size_t state, std::string_view what);

  Network& network;
  Period period;
  Evaluation outputs;
  Evaluation inner;
  Equations equations;
  std::unique_ptr<Method> method;  // Null if there are no states.
  std::optional<CrossingSearch> all_crossings;
  std::optional<CrossingSearch> changing_crossings;
  std::vector<Member*> completing;
  Moment origin;  // The model time at which the method's own time is 0.
  Time last_event;
  Time counted_from;
  std::uint64_t steps = 0;  // Since `counted_from`.
};

// The earliest time event of those members.
std::optional<Time> next_event_of(const std::vector<Member*>& members);

}  // namespace aggsim::solver
