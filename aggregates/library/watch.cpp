#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>

#include "aggregates/library/deferred_failure.hpp"
#include "aggregates/library/expression_member.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// Unlike a Param<bool>, it must give the same answer each time that a scan asks.
class SteadyCondition final : public Parameter {
 public:
  SteadyCondition(Aggregate* aggregate, Symbol name, const char* about)
      : Parameter(aggregate, name, about, {}) {}

  bool operator()() { return formula.holds(); }
  const Formula& compiled() const { return formula; }
  bool uses_now() const { return timed; }
  std::string kind() const override { return "condition"; }

 private:
  void assign(const Setting& setting) override {
    formula = Formula(owner, setting, name().str());
    if (formula.is_constant()) return;
    const Expression& expression = formula.expression();
    timed = expression.uses_now() || expression.uses_calendar();
    if (expression.is_random())
      refuse("cannot be random, as each test would draw anew; draw in a formula, and take that as an input");
  }

  Formula formula;
  bool timed = false;
};

// It finds the times at which its condition turns true, from the values between the solver's samples.
class WatchMember final : public ExpressionMember {
 public:
  WatchMember(Aggregate& aggregate, const RealInputs& real_inputs, SteadyCondition& when,
              Duration its_lasting, std::function<void()> its_fire)
      : ExpressionMember(aggregate, real_inputs),
        condition(when.compiled().is_constant() ? Expression::parse(when() ? "1" : "0", {})
                                                : bind(when.compiled().expression())),
        lasting(its_lasting),
        fire(std::move(its_fire)) {
    conditions = 1;
    has_events = only_watches = true;
  }

 private:
  void evaluate(std::size_t, const solver::Moment&) override {}
  bool test(const solver::Moment& moment, double* distance) override {
    return differs(condition, holds, moment.now, *distance);
  }
  solver::Reaction react(Time time) override {
    double distance = 0;
    const bool has_lasted = due && *due <= time;
    if (test({time, owner.unit()}, &distance)) {
      holds = !holds;
      due = holds ? std::optional(time + lasting) : std::nullopt;
    }
    if (!has_lasted && due != time) return solver::Reaction::none;
    due.reset();
    ++unsent;
    return solver::Reaction::event;
  }
  std::optional<Time> next_event() const override { return due; }
  void send() override {
    for (; unsent > 0; --unsent) fire();
  }

  Expression condition;
  Duration lasting;
  std::function<void()> fire;
  bool holds = false;
  std::optional<Time> due;
  std::uint64_t unsent = 0;
};

class Watch : public Aggregate, public solver::Solvable {
  RealInputs inputs{this};
  Output<Entity> out{this, "out", {.about = "a new entity each time the condition turns true"}};
  SteadyCondition when{this, "when", "condition on the inputs and now"};
  Param<Duration> lasting{this, "lasting", "how long the condition must hold before it fires", optional};
  PortUnits units{this};
  Count fired{this, "fired", "times that the condition turned true"};
  Event turn{this, "turn", &Watch::follow};
  When changed{this, "changed", turn, [this] { return has_changed(); }};
  LateEvent lasted{this, "lasted", &Watch::fire, Band::last};
  DeferredFailure at_start{this};
  std::unique_ptr<WatchMember> member;
  bool holds = false;
  Time last_test;
  Tag turned_true;

  void on_setup() override {
    sets_attributes(*this, {});
    inputs.make();
    units.apply(inputs.ports_after({}));
    if (!lasting.is_constant() && lasting.has_value())
      return lasting.refuse("must be a fixed duration, like 5 min");
    if (!is_solver_member(*this) || !when.has_value()) return;
    member = std::make_unique<WatchMember>(*this, inputs, when, lasting.given() ? lasting() : Duration(),
                                           [this] { fire(); });
  }
  solver::Member* as_member() override { return member.get(); }

  void on_end() override {
    if (!member && when.uses_now() && last_test == Time() && now() > Time())
      warn(
          "\"when\" uses \"now\" or the calendar, but was tested only at the start; give this aggregate a "
          "\"step\"");
  }

  bool has_changed() {
    last_test = now();
    if (inputs.ports().empty()) return when() != holds;
    return at_start.attempt([this] { return when(); }).value_or(holds) != holds;
  }

  void follow() {
    holds = !holds;
    if (holds) turned_true = tag();
    if (lasting.given()) {
      if (!holds) return lasted.cancel();
      return lasting() > Duration() ? lasted.after(lasting()) : lasted.at_end_of_instant();
    }
    if (holds) fire();
    if (holds && tag() == Tag() && !inputs.ports().empty()) {
      warn(
          "it fired at the start, when every input is still 0 or its starting value; to avoid that, add "
          "\"and now > 0\" to \"when\", or give \"lasting: 0\"");
    } else if (!holds && turned_true.time() == now() && turned_true != Tag()) {
      warn(
          "it fired on a value that lasted no time, since some of an instant's inputs came later than "
          "others; "
          "give \"lasting: 0\" to wait for them all, or put it in a solver with its sources");
    }
  }

  void fire() {
    fired.add();
    out.send(create_entity());
  }
};

}  // namespace

AggregateType watch_type() {
  return type_of<Watch>("watch", "Sends an entity each time a condition turns true.");
}

}  // namespace aggsim::library
