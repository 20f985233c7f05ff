#include <aggsim/sdk.hpp>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Sink : public Aggregate {
  Input<Entity> in{this, "in", &Sink::arrive};
  Output<Real> reached{this, "reached", {.about = "the goal, sent once when it is reached"}};
  Param<std::int64_t> goal{this, "goal", "how many entities make the goal, counted from the start", optional};
  EntityInputs inputs{this};
  Count arrived{this, "arrived", "entities that came"};
  Tally age{this, "age", "time from an entity's creation to its arrival here"};
  std::int64_t wanted = 0;
  std::int64_t seen = 0;  // Unlike `arrived`, not cleared at the warm-up.

  void on_setup() override {
    inputs.make();
    if (!goal.given()) return;
    wanted = goal();
    if (wanted < 1) goal.refuse("must be at least 1");
  }

  void list_entities(Whereabouts&) const override {}

  void arrive(const Entity& entity) {
    arrived.add();
    age.add(now() - entity.created());
    if (++seen == wanted) reached.send(static_cast<Real>(seen));
  }
};

}  // namespace

AggregateType sink_type() { return type_of<Sink>("sink", "Takes entities out of the model."); }

}  // namespace aggsim::library
