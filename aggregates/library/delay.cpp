#include <aggsim/sdk.hpp>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Delay : public Aggregate {
  Input<Entity> in{this, "in", &Delay::arrive, {.about = "entities to hold"}};
  Output<Entity> out{this, "out", {.about = "each entity, when its time is over", .expects_link = true}};
  EntityParam<Duration> time{this, "time", "how long to hold an entity, drawn on arrival"};
  EntityInputs inputs{this};
  Level inside{this, "inside", "entities being held"};
  Events<Entity> departures{this, "leave", &Delay::leave};

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
  }

  void list_entities(Whereabouts& whereabouts) const override {
    departures.each([&](const Entity& entity) { whereabouts.moving(entity); });
  }

  void arrive(Entity entity) {
    const Duration stay = time(entity);
    departures.after(stay, std::move(entity));
    inside.add(1);
  }

  void leave(Entity entity) {
    inside.add(-1);
    out.send(std::move(entity));
  }
};

}  // namespace

AggregateType delay_type() {
  return type_of<Delay>("delay", "Holds each entity for a time, with room for any number.");
}

}  // namespace aggsim::library
