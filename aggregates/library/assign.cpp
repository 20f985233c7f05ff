#include <aggsim/sdk.hpp>

#include "aggregates/library/attributes.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Assign : public Aggregate {
  Input<Entity> in{this, "in", &Assign::arrive, {.about = "entities to mark"}};
  Output<Entity> out{this, "out", {.about = "the same entities, at once", .expects_link = true}};
  Param<Setting> attributes{this, "attributes", "names with expressions, evaluated in the order written"};
  EntityInputs inputs{this};
  Attributes assignments;

  void on_setup() override {
    inputs.make();
    assignments.read(this, attributes);
  }

  void list_entities(Whereabouts&) const override {}

  void arrive(Entity entity) {
    assignments.apply(entity);
    out.send(std::move(entity));
  }
};

}  // namespace

AggregateType assign_type() {
  return type_of<Assign>("assign", "Sets attributes of the entities that pass.");
}

}  // namespace aggsim::library
