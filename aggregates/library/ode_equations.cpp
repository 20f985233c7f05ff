#include "aggregates/library/ode_equations.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>

#include "aggregates/library/attributes.hpp"

namespace aggsim::library {

struct OdeEquations::StateEvent {
  struct Reset {
    std::size_t state;
    Expression value;
  };

  StateEvent(Aggregate& owner, const std::string& name)
      : out(&owner, name, {.about = "a new entity each time that the event happens"}),
        count(&owner, name, "times that the event happened"),
        stream(owner.stream("events." + name)) {}

  Output<Entity> out;
  Count count;
  RandomStream stream;
  Expression when;
  std::vector<Reset> resets;
  bool holds = false;
  bool is_due = false;
  std::uint64_t unsent = 0;
  solver::EventGaps gaps;
};

OdeEquations::OdeEquations(Aggregate& aggregate, const RealInputs& real_inputs, const Param<Setting>& states)
    : ExpressionMember(aggregate, real_inputs) {
  groups.emplace_back();
  for (const Setting& item : states().items) add_state(states, item);
}

OdeEquations::~OdeEquations() = default;

void OdeEquations::add_state(const Param<Setting>& states, const Setting& item) {
  if (const std::string fault = fault_of_name(item.key); !fault.empty()) return states.refuse(item, fault);
  if (!add_name(item.key))
    return states.refuse(item, "has " + quote(item.key) + ", which is an input too; rename one");
  const auto place = static_cast<std::uint32_t>(state_ports.size());
  outputs.push_back(
      {state_ports.emplace_back(std::make_unique<Output<Real>>(&owner, item.key)).get(), place});
  groups.front().outputs.push_back(place);
  first_states.push_back(0);
  try {
    first_states.back() = starting_value(item);
  } catch (const Error& error) {
    states.refuse(item, fmt::format("is wrong for {}: {}", quote(item.key), error.what()));
  }
}

double OdeEquations::starting_value(const Setting& item) {
  if (item.kind != Setting::Kind::text) throw Error("one value is needed, not a list or a map");
  const Expression value = compile_setting(owner, item);
  if (!value.is_random()) return parse_number(item.formula(), owner.unit());
  if (!value.names().empty())
    throw Error("a starting value cannot use the name " + quote(value.names().front().str()));
  RandomStream draws = owner.stream("states." + item.key);
  const double drawn = value.number(scope_at(0, &draws));
  if (!std::isfinite(drawn)) throw Error(quote(item.text) + " is not a finite number");
  return drawn;
}

Expression OdeEquations::compile(const Setting& item, const char* what_cannot_be_random) {
  const Expression expression = compile_setting(owner, item);
  if (expression.is_random() && what_cannot_be_random != nullptr)
    throw Error(fmt::format("{} cannot be random; draw in a formula, and take it as an input",
                            what_cannot_be_random));
  check_names(expression);
  return expression;
}

std::size_t OdeEquations::state_named(const std::string& name) const {
  const auto name_of = [](const auto& port) -> const std::string& { return port->name().str(); };
  const auto found = std::ranges::find(state_ports, name, name_of);
  if (found != state_ports.end()) return static_cast<std::size_t>(found - state_ports.begin());
  std::vector<std::string> known;
  std::ranges::transform(state_ports, std::back_inserter(known), name_of);
  throw Error("has " + quote(name) + ", which is not in \"states\"" + suggest(name, known));
}

void OdeEquations::read_rates(const Param<Setting>& parameter) {
  derivatives.resize(state_ports.size());
  if (parameter().kind != Setting::Kind::map)
    return parameter.refuse("must map states to derivatives, like {x: -x}");
  std::vector<bool> given(state_ports.size());
  for (const Setting& item : parameter().items) {
    std::string preface;
    try {
      const std::size_t state = state_named(item.key);
      given[state] = true;
      preface = "is wrong for " + quote(item.key) + ": ";
      derivatives[state] = compile(item, "a derivative");
    } catch (const Error& error) {
      parameter.refuse(item, preface + error.what());
    }
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i])
      parameter.refuse("has none for the state " + quote(state_ports[i]->name().str()) +
                       "; give 0 if it is constant");
  }
}

void OdeEquations::read_events(const Param<Setting>& parameter) {
  if (!parameter.given()) return;
  if (parameter().kind != Setting::Kind::map)
    return parameter.refuse("must map names to events, like {bounce: {when: h < 0, set: {v: -v}}}");
  for (const Setting& item : parameter().items) {
    try {
      add_event(item);
    } catch (const Error& error) {
      parameter.refuse(item, fmt::format("is wrong for {}: {}", quote(item.key), error.what()));
    }
  }
  conditions = events.size();
  has_events = !events.empty();
}

void OdeEquations::add_event(const Setting& item) {
  if (std::ranges::count(state_ports, Symbol(item.key), &Port::name) > 0)
    throw Error("that names a state too; rename one");
  StateEvent& event = *events.emplace_back(std::make_unique<StateEvent>(owner, item.key));
  for (const Setting& entry : item.items) {
    if (entry.key == "when") {
      event.when = compile(entry, "a condition");
    } else if (entry.key != "set") {
      throw Error("an event has no key " + quote(entry.key) + suggest(entry.key, {"when", "set"}));
    } else if (entry.kind != Setting::Kind::map) {
      throw Error("\"set\" must map states to their new values, like {v: -v}");
    }
    for (const Setting& reset : entry.items) {
      const Expression value = compile(reset, nullptr);
      try {
        event.resets.push_back({state_named(reset.key), value});
      } catch (const Error& error) {
        throw Error(fmt::format("\"set\" {}", error.what()));
      }
    }
  }
  if (std::ranges::count(item.items, "when", &Setting::key) == 0)
    throw Error("it needs a condition, as in {when: h < 0}");
}

void OdeEquations::rates_at(double units, double* dxdt) {
  const Scope& scope = scope_at(units);
  for (std::size_t i = 0; i < derivatives.size(); ++i) {
    try {
      dxdt[i] = derivatives[i].number(scope);
    } catch (const Error& error) {
      throw solver::Unsolved(
          fmt::format("the rate of {}: {}", quote(state_ports[i]->name().str()), error.what()));
    }
  }
}

std::string OdeEquations::describe_state(std::size_t state) const {
  return fmt::format("the state {} or its rate ({})", quote(state_ports[state]->name().str()),
                     derivatives[state].text());
}

bool OdeEquations::test(const solver::Moment& moment, double* distances) {
  bool changed = false;
  for (const auto& event : events) {
    try {
      event->is_due = differs(event->when, event->holds, moment.now, *distances++);
    } catch (const Error& error) {
      throw Error(fmt::format("the event {}: {}", quote(event->out.name().str()), error.what()));
    }
    changed = changed || event->is_due;
  }
  return changed;
}

// All conditions are tested first. Their events then happen in the order written.
solver::Reaction OdeEquations::react(Time time) {
  if (events.empty()) return solver::Reaction::none;
  std::vector<double> distances(events.size());
  test({time, owner.unit()}, distances.data());
  auto reaction = solver::Reaction::none;
  for (const auto& event : events) {
    if (event->is_due) event->holds = !event->holds;
    if (event->is_due && event->holds) {
      happen(*event, time);
      reaction = solver::Reaction::event;
    } else if (event->is_due) {
      event->gaps.note_release(time);
    } else if (event->holds && !event->resets.empty() && event->gaps.have_vanished(time, sample_period)) {
      throw Error(
          fmt::format("the event {} came ever faster, until its condition no longer turned false; make the "
                      "states come to rest, as in when: h < 0 and v < -1e-3 with a rate that is 0 there",
                      quote(event->out.name().str())));
    }
  }
  return reaction;
}

void OdeEquations::happen(StateEvent& event, Time time) {
  const std::string name = quote(event.out.name().str());
  event.gaps.note(time);
  if (event.gaps.pile_up(sample_period) || event.gaps.chatter(sample_period)) {
    throw Error(fmt::format(
        "the event {} comes ever faster, so that time would never pass it (Zeno behaviour); make the "
        "states come to rest, or leave a band between switching on and off",
        name));
  }
  const Scope& scope = scope_at(owner.unit().count(time), &event.stream);
  std::vector<double> values;
  values.reserve(event.resets.size());
  for (const auto& [state, value] : event.resets) {
    values.push_back(value.number(scope));
    if (!std::isfinite(values.back()))
      throw Error(fmt::format("the event {} sets {} to {}", name, quote(state_ports[state]->name().str()),
                              values.back()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) x[event.resets[i].state] = values[i];
  ++event.unsent;
}

void OdeEquations::send() {
  for (std::size_t i = 0; i < state_ports.size(); ++i) state_ports[i]->send(y[i]);
  for (const auto& event : events) {
    event->count.add(event->unsent);
    for (; event->unsent > 0; --event->unsent) event->out.send(owner.create_entity());
  }
}

}  // namespace aggsim::library
