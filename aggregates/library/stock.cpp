#include <aggsim/sdk.hpp>
#include <algorithm>
#include <cmath>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {
namespace {

// Sums of fractions are rounded, and three takings of 0.1 must still empty a stock of 0.3.
bool covers(double supply, double demand, double scale) { return supply >= demand - scale * 1e-12; }

class Stock : public Aggregate {
  struct Demand final : Visit {
    using Visit::Visit;
    void happen() override { static_cast<Stock&>(*owner).abandon(*this); }

    double amount = 0;
  };

  Input<Entity> take_in{this, "take", &Stock::take, {.about = "entities that take their amount"}};
  Input<Entity> put_in{this, "put", &Stock::put, {.about = "entities that add their amount"}};
  Output<Entity> taken{this, "taken", {.about = "entities that have their amount", .expects_link = true}};
  Output<Entity> stored{this, "stored", {.about = "entities that have added theirs"}};
  Output<Entity> abandoned_out{this, "abandoned", {.about = "entities whose patience ran out"}};
  Output<Real> level_out{this, "level", {.about = "what is in stock, at the start and at each change"}};

  Param<double> start_level{this, "level", "what is in stock at the start", "0"};
  EntityParam<double> amount{this, "amount", "what an entity takes or adds", "1"};
  Param<double> reorder{this, "reorder",
                        "it orders when level + on order - waiting demand is at or below this", optional};
  Param<double> up_to{this, "up_to", "with reorder: what an order brings that sum up to", optional};
  Param<Duration> lead{this, "lead", "with reorder: time until an order comes, drawn for each", "0"};
  EntityParam<Duration> patience{this, "patience", "how long an entity will wait, drawn on arrival",
                                 optional};
  EntityInputs inputs{this};

  Count orders{this, "orders", "orders placed"};
  Count abandoned{this, "abandoned", "entities whose patience ran out"};
  Tally wait{this, "wait", "time from asking for an amount to getting it"};
  Level level{this, "level", "what is in stock"};
  Level length{this, "length", "entities waiting"};
  Events<double> deliveries{this, "delivery", &Stock::deliver};

  Visits<Demand> demands;
  VisitList line;
  double in_stock = 0;
  double on_order = 0;
  double demanded = 0;
  double largest = 0;  // Of those three so far, which sets the size of their rounding errors.

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {"wait"});
    refuse_without(up_to, reorder);
    refuse_without(lead, reorder);
    if (reorder.given() && !up_to.given())
      reorder.refuse("needs \"up_to\" too, the level that an order restores");
    if (reorder.has_value() && up_to.has_value() && reorder.is_constant() && up_to.is_constant() &&
        up_to() < reorder())
      up_to.refuse("is below \"reorder\"; it must be at least that");
    if (amount.has_value() && amount.is_constant() && amount(Entity()) < 0)
      amount.refuse("cannot be negative");
    in_stock = start_level();
    if (in_stock < 0) start_level.refuse("cannot be negative");
  }

  void on_start() override {
    level.set(in_stock);
    level_out.send(in_stock);
    update();
  }

  // `reorder` and `up_to` may follow an input.
  void on_inputs() override {
    if (!inputs.ports().empty()) update();
  }

  double amount_of(const Entity& entity) {
    const double count = amount(entity);
    if (count < 0) throw Error("\"amount\" is " + Value(count).show() + ", but cannot be negative");
    return count;
  }

  void take(Entity entity) {
    Demand& demand = demands.begin(this, std::move(entity));
    demand.amount = amount_of(demand.entity);
    demanded += demand.amount;
    line.push_back(demand);
    if (const std::optional<Duration> will_wait = draw_patience(patience, demand.entity))
      demand.start_patience(*will_wait);
    update();
  }

  void put(Entity entity) {
    in_stock += amount_of(entity);
    stored.send(std::move(entity));
    update();
  }

  void deliver(double ordered) {
    in_stock += ordered;
    on_order = deliveries.pending() > 0 ? on_order - ordered : 0;
    update();
  }

  void abandon(Demand& demand) {
    stamp_wait(demand, *this);
    abandoned.add();
    abandoned_out.send(remove(demand));
    update();
  }

  Entity remove(Demand& demand) {
    line.erase(demand);
    demand.stop_patience();
    demanded = line.empty() ? 0 : demanded - demand.amount;
    return demands.end(demand);
  }

  void update() {
    largest = std::max({largest, in_stock, on_order, demanded});
    while (!line.empty()) {
      auto& first = static_cast<Demand&>(line.front());
      if (!covers(in_stock, first.amount, largest)) break;
      in_stock = covers(first.amount, in_stock, largest) && first.amount > 0 ? 0 : in_stock - first.amount;
      wait.add_units(stamp_wait(first, *this));
      taken.send(remove(first));
    }
    if (reorder.given()) review();
    length.set(static_cast<double>(line.size()));
    if (in_stock == level()) return;
    level.set(in_stock);
    level_out.send(in_stock);
  }

  void review() {
    const double position = in_stock + on_order - demanded;
    if (!covers(reorder(), position, largest)) return;
    const double goal = up_to();
    if (covers(position, goal, largest)) return;
    orders.add();
    on_order += goal - position;
    deliveries.after(lead(), goal - position);
  }

  void list_entities(Whereabouts& whereabouts) const override {
    line.each([&](const Visit& demand) { whereabouts.waiting(demand.entity, demand.arrived); });
  }
};

}  // namespace

AggregateType stock_type() {
  return type_of<Stock>("stock",
                        "Keeps an amount that entities take and add, and orders more when it runs low.");
}

}  // namespace aggsim::library
