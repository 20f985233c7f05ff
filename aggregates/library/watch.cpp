#include <aggsim/sdk.hpp>

#include "aggregates/library/deferred_failure.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// Unlike a Param<bool>, it must give the same answer each time that a scan asks.
class SteadyCondition final : public Parameter {
 public:
  SteadyCondition(Aggregate* aggregate, Symbol name, const char* about)
      : Parameter(aggregate, name, about, {}) {}

  bool operator()() { return formula.holds(); }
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

class Watch : public Aggregate {
  RealInputs inputs{this};
  Output<Entity> out{this, "out", {.about = "a new entity each time the condition turns true"}};
  SteadyCondition when{this, "when", "condition on the inputs and now"};
  PortUnits units{this};
  Count fired{this, "fired", "times that the condition turned true"};
  Event turn{this, "turn", &Watch::follow};
  When changed{this, "changed", turn, [this] { return has_changed(); }};
  DeferredFailure at_start{this};
  bool holds = false;
  Time last_test;

  void on_setup() override {
    sets_attributes(*this, {});
    inputs.make();
    units.apply({}, &inputs);
  }

  void on_end() override {
    if (when.uses_now() && last_test == Time() && now() > Time())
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
    if (!holds) return;
    fired.add();
    out.send(create_entity());
    if (tag() == Tag() && !inputs.ports().empty()) {
      warn(
          "it fired at the start, when every input is still 0 or its starting value; to avoid that, add "
          "\"and now > 0\" to "
          "\"when\"");
    }
  }
};

}  // namespace

AggregateType watch_type() {
  return type_of<Watch>("watch", "Sends an entity each time a condition turns true.");
}

}  // namespace aggsim::library
