#include <deque>

#include "types.hpp"

namespace shop {
namespace {

using namespace aggsim;

class Grouped : public Shop {
  Input<Entity> in{this, "in", [this](Entity customer) { line.push_back(std::move(customer)); }};
  GroupedEvent idle{this, "idle", [this] { return !line.empty(); }, &Grouped::seat};
  Events<std::size_t> done{this, "done", &Grouped::see_off};
  std::deque<Entity> line;
  std::vector<Entity> chairs;

  void on_setup() override {
    chairs.resize(barbers());
    for (std::size_t barber = 0; barber < chairs.size(); ++barber) idle.link(barber);
  }
  void seat(std::size_t barber) {
    chairs[barber] = std::move(line.front());
    line.pop_front();
    done.after(service(chairs[barber]), barber);
  }
  void see_off(std::size_t barber) {
    out.send(std::move(chairs[barber]));
    idle.link(barber);
  }
};

}  // namespace

AggregateType events_type() { return type_of<Grouped>("events", "A shop, by grouped events."); }

}  // namespace shop
