#pragma once

#include "aggregates/solver/crossings.hpp"
#include "aggregates/solver/method.hpp"
#include "aggregates/solver/schedule.hpp"

namespace aggsim::solver {

// The members that are no steppers, as one system of differential and algebraic equations.
class Continuous {
 public:
  // What a step does about the events within it.
  enum class Events { stop, ignore, handle };

  static constexpr std::uint64_t most_steps = 5'000'000;  // In one period.

  Continuous(Network& its_network, Period its_period, std::optional<double> tolerance);

  // Brings their outputs up to date.
  void evaluate(Time time) { outputs.run({time, network.unit}); }
  // Integrates from the network's time to `end`, or gives the time of the event at which it stopped. That
  // leaves the states there, and no value up to date.
  std::optional<Time> integrate(Time end, Events events);
  // Has those members react until none has anything left to do. The values must be up to date, and are so
  // again.
  void react(Time time, const std::vector<Member*>& reacting);

  // Of the members that change values when they react.
  std::optional<Time> next_event() const;

  // Gives the outputs of steppers their values at a moment within their steps.
  std::function<void(const Moment&)> interpolate;
  std::vector<Member*> changers;  // Those that change values when they react.
  bool had_event = false;         // Since it was last cleared.
  Time reached;                   // How far it has come, for the message of a failure.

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
  Moment origin;  // Of the method's time.
  Time last_event;
  Time counted_from;
  std::uint64_t steps = 0;  // Since then.
};

// The earliest.
std::optional<Time> next_event_of(const std::vector<Member*>& members);

}  // namespace aggsim::solver
