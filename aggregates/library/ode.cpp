#include <fmt/format.h>

#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>
#include <algorithm>

#include "aggregates/library/integrator.hpp"
#include "aggregates/library/ode_equations.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/solver/driver.hpp"
#include "aggregates/solver/solver_type.hpp"

namespace aggsim::library {
namespace {

// With events, `stiff` or a tolerance it is a solver of one member. A plain one has a method of its own,
// which also suits tiny states.
class Ode : public Aggregate, public solver::Solvable {
  RealInputs inputs{this};
  Param<Setting> states{this, "states", "map of names to starting values"};
  Param<Setting> rates{this, "rates", "map of states to their derivatives, per clock unit"};
  Param<Period> period{this, "period", "time between samples; in a solver, only if it is longer", optional};
  Param<Setting> events{this, "events", "map of names to events, like {when: h < 0, set: {v: -v}}", optional};
  Param<bool> stiff{this, "stiff", "true for an implicit method", "false"};
  solver::Tolerance tolerance{this, "relative error allowed in a step"};
  PortUnits units{this};
  MorePorts more{this, "a real output for each state, and an entity output for each event"};
  Event sample{this, "sample", &Ode::send_states};
  solver::Driver driver{this, Band::settled};

  std::optional<OdeEquations> equations;
  Integrator::State state;
  Time solved_until;
  Integrator integrator{[this](const auto& x, auto& dxdt, double time) {
    equations->x = const_cast<double*>(x.data());
    equations->rates_at(time, dxdt.data());
  }};

  void on_setup() override {
    inputs.make();
    if (!period.given() && !is_solver_member(*this)) period.refuse("is missing: time between samples");
    if (states().kind != Setting::Kind::map || states().items.empty()) {
      return states.refuse("must map names to starting values, like {volume: 0}");
    }
    equations.emplace(*this, inputs, states);
    std::vector<Port*> ports;
    std::ranges::transform(equations->ports(), std::back_inserter(ports),
                           [](const auto& port) { return port.get(); });
    units.apply(inputs.ports_after(ports));
    equations->read_rates(rates);
    equations->read_events(events);
    sets_attributes(*this, {});
    if (!stiff.is_constant()) return stiff.refuse("takes true or false");
    equations->stiff = stiff();
    equations->tolerance = tolerance();
    if (period.given()) equations->period = period();
  }

  solver::Member* as_member() override { return equations ? &*equations : nullptr; }

  void on_start() override {
    if (equations->has_events || equations->stiff || equations->tolerance)
      return driver.start({as_member()}, {}, {.period = period(), .sends_at_end = false});
    state = equations->first_states;
    on_inputs();
    send_states();
  }

  // The old values hold up to this instant, and the new ones from it on.
  void on_inputs() override {
    if (driver.has_started()) return driver.take_inputs();
    solve_until_now();
    std::ranges::transform(inputs.ports(), equations->u.begin(),
                           [](const auto& input) { return (*input)(); });
  }

  void send_states() {
    solve_until_now();
    for (std::size_t i = 0; i < state.size(); ++i) equations->ports()[i]->send(state[i]);
    // Unlike a Timer, this skips the samples that a longer fixed step has passed.
    const Time next = period().at(period().first_from(now() + Duration::from_ns(1)));
    sample.at(next);
    quiet_until(next);
  }

  void solve_until_now() {
    if (solved_until == now()) return;
    const auto stuck =
        integrator.advance(state, unit().count(solved_until), unit().count(now() - solved_until));
    if (stuck) throw Error(explain(*stuck));
    solved_until = now();
  }

  std::string explain(const Integrator::Stuck& stuck) const {
    const std::string when = unit().show(unit().times(stuck.time));
    if (stuck.cause == Integrator::Stuck::Cause::too_many_steps) {
      return fmt::format(
          "\"rates\" took {} steps within one period and reached only {}; smooth a rate that "
          "switches back and forth, or give \"stiff: true\" if the system is stiff",
          Integrator::most_steps, when);
    }
    return fmt::format(
        "{} is no longer a finite number at {}; look for growth without "
        "bound, a division by 0 or the root of a negative number",
        equations->describe_state(stuck.state), when);
  }
};

}  // namespace

AggregateType ode_type() {
  return type_of<Ode>("ode",
                      "Integrates ordinary differential equations, and sends samples of their states.");
}

}  // namespace aggsim::library
