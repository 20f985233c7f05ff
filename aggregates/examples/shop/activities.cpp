#include <deque>

#include "types.hpp"

namespace shop {
namespace {

using namespace aggsim;

class Activities : public Shop {
  Input<Entity> in{this, "in", [this](Entity customer) { line.push_back(std::move(customer)); }};
  std::deque<Entity> line;
  std::deque<Entity> chairs;
  std::deque<Activity> haircuts;  // One for each barber.

  void on_setup() override {
    chairs.resize(barbers());
    for (Entity& chair : chairs) haircuts.emplace_back(this, "haircut", haircut_in(chair));
  }
  Activity::Parts haircut_in(Entity& chair) {
    return {.when = [this] { return !line.empty(); },
            .start = [this, &chair] { seat(chair); },
            .duration = [this, &chair] { return service(chair); },
            .end = [this, &chair] { out.send(std::move(chair)); }};
  }
  void seat(Entity& chair) {
    chair = std::move(line.front());
    line.pop_front();
  }
};

}  // namespace

AggregateType activities_type() { return type_of<Activities>("activities", "A shop, by activity scanning."); }

}  // namespace shop
