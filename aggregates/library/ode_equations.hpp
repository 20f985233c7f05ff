#pragma once

#include <aggsim/statistics.hpp>

#include "aggregates/library/expression_member.hpp"
#include "aggregates/solver/event_gaps.hpp"

namespace aggsim::library {

// The states, rates and events of an `ode`, with their ports.
class OdeEquations final : public ExpressionMember {
 public:
  // From on_setup, each once and in this order. They report the mistakes in their parameters.
  OdeEquations(Aggregate& aggregate, const RealInputs& real_inputs, const Param<Setting>& states);
  void read_rates(const Param<Setting>& parameter);
  void read_events(const Param<Setting>& parameter);
  ~OdeEquations() override;

  const std::vector<std::unique_ptr<Output<Real>>>& ports() const { return state_ports; }
  // Throws Unsolved. `units` is the time.
  void rates_at(double units, double* dxdt);
  std::string describe_state(std::size_t state) const override;

 private:
  struct StateEvent;

  void add_state(const Param<Setting>& states, const Setting& item);
  double starting_value(const Setting& item);
  Expression compile(const Setting& item, const char* what_cannot_be_random);
  std::size_t state_named(const std::string& name) const;
  void add_event(const Setting& item);
  void happen(StateEvent& event, Time time);

  void initialise(const Start& start) override { sample_period = period.value_or(start.period); }
  void evaluate(std::size_t, const solver::Moment&) override { std::copy_n(x, state_ports.size(), y); }
  void rates(const solver::Moment& moment, double* dxdt) override { rates_at(moment.now, dxdt); }
  bool test(const solver::Moment& moment, double* distances) override;
  solver::Reaction react(Time time) override;
  void send() override;

  std::vector<std::unique_ptr<Output<Real>>> state_ports;
  std::vector<Expression> derivatives;
  std::vector<std::unique_ptr<StateEvent>> events;
  Period sample_period{Duration::from_ns(1)};
};

}  // namespace aggsim::library
