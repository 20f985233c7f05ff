#include <deque>

#include "types.hpp"

namespace shop {
namespace {

using namespace aggsim;

class Hall : public Aggregate {
  Input<Entity> in{this, "in", [this](Entity customer) { line.push_back(std::move(customer)); }};
  Input<Real> ready{this, "ready", [this](Real barber) { idle.push_back(static_cast<std::size_t>(barber)); }};
  Param<std::uint32_t> barbers{this, "barbers", "how many barbers there are"};
  MorePorts more{this, "an output to_N for each barber"};
  std::deque<Output<Entity>> to;
  std::deque<Entity> line;
  std::deque<std::size_t> idle;

  void on_setup() override {
    const std::size_t count = barbers();
    for (std::size_t i = 0; i < count; ++i) to.emplace_back(this, "to_" + std::to_string(i));
  }
  void on_inputs() override {
    while (!line.empty() && !idle.empty()) {
      if (idle.front() >= to.size()) throw Error("a barber's number must be below the count of barbers");
      to[idle.front()].send(std::move(line.front()));
      line.pop_front();
      idle.pop_front();
    }
  }
};

class Barber : public Aggregate {
  Input<Entity> in{this, "in", &Barber::seat};
  Output<Entity> out{this, "out"};
  Output<Real> ready{this, "ready", {.about = "its number, each time it is free"}};
  Param<std::uint32_t> number{this, "number", "which of the hall's barbers it is, from 0"};
  EntityParam<Duration> service{this, "service", "time for one haircut"};
  Event done{this, "done", &Barber::see_off};
  Entity chair;

  void on_start() override { ready.send(number()); }
  void seat(Entity customer) {
    chair = std::move(customer);
    done.after(service(chair));
  }
  void see_off() {
    out.send(std::move(chair));
    ready.send(number());
  }
};

}  // namespace

AggregateType hall_type() {
  return type_of<Hall>("hall", "Holds a line, and sends each customer to a free barber.");
}
AggregateType barber_type() { return type_of<Barber>("barber", "Serves the customers that a hall sends."); }

}  // namespace shop
