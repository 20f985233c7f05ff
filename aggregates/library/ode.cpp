#include <fmt/format.h>

#include <aggsim/sdk.hpp>
#include <algorithm>
#include <unordered_map>

#include "aggregates/library/attributes.hpp"
#include "aggregates/library/integrator.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// What a rate sees at a moment between two tags.
struct Moment final : Scope {
  Value lookup(Symbol name) const override { return values[places.find(&name.str())->second]; }
  double now() const override { return time; }

  // False if the name is taken.
  bool add(Symbol name) {
    if (!places.emplace(&name.str(), values.size()).second) return false;
    names.push_back(name.str());
    values.push_back(0);
    return true;
  }

  std::unordered_map<const std::string*, std::size_t> places;
  std::vector<std::string> names;  // The inputs, and then the states.
  std::vector<double> values;
  double time = 0;
};

class Ode : public Aggregate {
  RealInputs inputs{this};
  Param<Setting> states{this, "states", "map of names to starting values"};
  Param<Setting> rates{this, "rates", "map of states to their derivatives, per clock unit"};
  Param<Period> period{this, "period", "time between samples"};
  PortUnits units{this};
  MorePorts more{this, "a real output for each state"};
  Event sample{this, "sample", &Ode::send_states};

  std::vector<std::unique_ptr<Output<Real>>> outputs;
  std::vector<std::optional<Expression>> derivatives;
  Integrator::State state;
  Time solved_until;
  Moment moment;
  Integrator integrator{[this](const auto& x, auto& dxdt, double time) { evaluate(x, dxdt, time); }};

  void on_setup() override {
    inputs.make();
    for (const auto& input : inputs.ports()) moment.add(input->name());
    if (states().kind != Setting::Kind::map || states().items.empty()) {
      return states.refuse("must map names to starting values, like {volume: 0}");
    }
    for (const Setting& item : states().items) add_state(item);
    std::vector<Port*> ports;
    std::ranges::transform(outputs, std::back_inserter(ports),
                           [](const auto& output) { return output.get(); });
    units.apply(ports, &inputs);
    read_rates();
  }

  void add_state(const Setting& item) {
    if (const std::string fault = fault_of_name(item.key); !fault.empty()) return states.refuse(item, fault);
    if (!moment.add(item.key)) {
      return states.refuse(item, "has " + quote(item.key) + ", which is an input too; rename one");
    }
    outputs.push_back(std::make_unique<Output<Real>>(this, item.key));
    state.push_back(0);
    try {
      state.back() = parse_number(formula_of(item), unit());
    } catch (const Error& error) {
      states.refuse(item, fmt::format("is wrong for {}: {}", quote(item.key), error.what()));
    }
  }

  void read_rates() {
    if (rates().kind != Setting::Kind::map)
      return rates.refuse("must map states to derivatives, like {x: -x}");
    const std::vector<std::string> names(moment.names.end() - std::ssize(state), moment.names.end());
    derivatives.resize(state.size());
    for (const Setting& item : rates().items) {
      const auto found = std::ranges::find(names, item.key);
      if (found == names.end()) {
        rates.refuse(item,
                     "has " + quote(item.key) + ", which is not in \"states\"" + suggest(item.key, names));
      } else {
        derivatives[static_cast<std::size_t>(found - names.begin())] = read_rate(item);
      }
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!derivatives[i])
        rates.refuse("has none for the state " + quote(names[i]) + "; give 0 if it is constant");
    }
  }

  Expression read_rate(const Setting& item) {
    try {
      const Expression rate = compile_setting(*this, item);
      if (rate.is_random())
        throw Error("a derivative cannot be random; draw in a formula, and take it as an input");
      for (const Symbol used : rate.names()) {
        if (moment.places.contains(&used.str())) continue;
        throw Error(quote(used.str()) + " is neither a state nor an input" +
                    suggest(used.str(), moment.names));
      }
      return rate;
    } catch (const Error& error) {
      rates.refuse(item, fmt::format("is wrong for {}: {}", quote(item.key), error.what()));
      return {};
    }
  }

  static const std::string& formula_of(const Setting& item) {
    if (item.kind != Setting::Kind::text) throw Error("one value is needed, not a list or a map");
    return item.formula();
  }

  void on_start() override {
    on_inputs();
    send_states();
  }

  // The old values hold up to this instant, and the new ones from it on.
  void on_inputs() override {
    solve_until_now();
    std::ranges::transform(inputs.ports(), moment.values.begin(),
                           [](const auto& input) { return (*input)(); });
  }

  void send_states() {
    solve_until_now();
    for (std::size_t i = 0; i < state.size(); ++i) outputs[i]->send(state[i]);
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

  void evaluate(const Integrator::State& x, Integrator::State& dxdt, double time) {
    std::ranges::copy(x, moment.values.end() - std::ssize(x));
    moment.time = time;
    for (std::size_t i = 0; i < x.size(); ++i) {
      try {
        dxdt[i] = derivatives[i]->number(moment);
      } catch (const Error& error) {
        throw Error(fmt::format("the rate of {}: {}", quote(outputs[i]->name().str()), error.what()));
      }
    }
  }

  std::string explain(const Integrator::Stuck& stuck) const {
    const std::string when = unit().show(unit().times(stuck.time));
    if (stuck.cause == Integrator::Stuck::Cause::too_many_steps) {
      return fmt::format(
          "\"rates\" took {} steps within one period and reached only {}; smooth a rate that "
          "switches back and forth, or shorten \"period\" if the system is stiff",
          Integrator::most_steps, when);
    }
    return fmt::format(
        "the state {} or its rate ({}) is no longer a finite number at {}; look for growth without "
        "bound, a division by 0 or the root of a negative number",
        quote(outputs[stuck.state]->name().str()), derivatives[stuck.state]->text(), when);
  }
};

}  // namespace

AggregateType ode_type() {
  return type_of<Ode>("ode",
                      "Integrates ordinary differential equations, and sends samples of their states.");
}

}  // namespace aggsim::library
