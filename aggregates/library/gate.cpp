#include <aggsim/dates.hpp>
#include <aggsim/sdk.hpp>
#include <algorithm>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {
namespace {

class Gate : public Aggregate {
  struct Waiter final : Visit {
    using Visit::Visit;
    void happen() override {}
  };

  Input<Entity> in{this, "in", &Gate::arrive, {.about = "entities to hold while it is closed"}};
  Output<Entity> out{this, "out", {.about = "the same entities, in order", .expects_link = true}};
  EntityParam<bool> open{this, "open", "whether the first that waits may pass"};
  EntityInputs inputs{this};
  Tally wait{this, "wait", "time from arrival to passing"};
  Level length{this, "length", "entities waiting"};
  Event hour{this, "hour", &Gate::test};
  Event opened{this, "opened", &Gate::test};
  Condition is_open{this, "open", [this] { return first_may_pass(); }};

  Visits<Waiter> waiters;
  VisitList line;
  Time last_change;
  bool has_opened = false;

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {"wait"});
    const Expression& rule = open.expression();
    if (rule.is_random())
      open.refuse("cannot be random, as each test would draw anew; draw an attribute upstream");
    if (!rule.uses_now() && std::ranges::count(rule.names(), Symbol("age")) == 0) return;
    if (has_step()) return is_open.link(opened);
    open.refuse(
        "changes with \"now\" or \"age\", which needs a \"step\" for this aggregate; hour() and weekday() "
        "need none");
  }

  void arrive(Entity entity) { line.push_back(waiters.begin(this, std::move(entity))); }

  void on_inputs() override {
    last_change = now();
    test();
  }

  bool first_may_pass() { return !line.empty() && open(line.front().entity); }

  void test() {
    while (first_may_pass()) {
      auto& first = static_cast<Waiter&>(line.front());
      line.erase(first);
      wait.add_units(stamp_wait(first, *this));
      out.send(waiters.end(first));
      last_change = now();
      has_opened = true;
    }
    length.set(static_cast<double>(line.size()));
    if (open.expression().uses_calendar()) await_next_hour();
  }

  // After a week of the same answer, the calendar will give no other.
  void await_next_hour() {
    constexpr Duration one_hour = std::chrono::hours(1);
    const std::optional<Origin>& origin = clock().origin;
    if (!origin || line.empty() || now() - last_change > Duration(std::chrono::weeks(1)))
      return hour.cancel();
    hour.after(one_hour - Duration::from_ns(DayAndTime(*origin, now()).time.ns() % one_hour.ns()));
  }

  void on_end() override {
    if (!has_opened && !line.empty())
      warn("it never opened, and all who came still wait; check \"open\", and the links to its inputs");
  }

  void list_entities(Whereabouts& whereabouts) const override {
    line.each([&](const Visit& waiter) { whereabouts.waiting(waiter.entity, waiter.arrived); });
  }
};

}  // namespace

AggregateType gate_type() {
  return type_of<Gate>("gate", "Holds entities until a condition lets them pass.");
}

}  // namespace aggsim::library
