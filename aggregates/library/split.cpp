#include <aggsim/sdk.hpp>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

// All copies leave at one tag, so all of them are in memory at once.
constexpr Bounds copy_counts{0, 1'000'000};

class Split : public Aggregate {
  Input<Entity> in{this, "in", &Split::arrive, {.about = "entities to copy, or batches to undo"}};
  Output<Entity> out{this, "out", {.about = "the copies, or the batch's members", .expects_link = true}};
  EntityParam<std::int64_t> copies{
      this, "copies", "entities that leave for each that comes; without it, a batch is undone", optional};
  EntityInputs inputs{this};

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
    copy_counts.check(copies);
  }

  void list_entities(Whereabouts&) const override {}

  void arrive(Entity entity) { copies.given() ? copy(entity) : undo(std::move(entity)); }

  // The first keeps the id, and with it whatever the entity holds of a pool.
  void copy(const Entity& entity) {
    const std::int64_t count = copy_counts.draw(copies, entity);
    for (std::int64_t sent = 0; sent < count; ++sent) {
      Entity next = entity;
      if (sent > 0) renumber(next);
      out.send(std::move(next));
    }
  }

  void renumber(Entity& entity) {
    entity.set_id(create_entity().id());
    if (entity.members().empty()) return;
    std::vector<Entity> members = entity.take_members();
    for (Entity& member : members) renumber(member);
    entity.set_members(std::move(members));
  }

  void undo(Entity batch) {
    if (batch.members().empty()) {
      throw Error(
          "an entity came that is no batch, or a permanent one, so there is nothing to undo; "
          "to copy entities, give \"copies\"");
    }
    for (Entity& member : batch.take_members()) out.send(std::move(member));
  }
};

}  // namespace

AggregateType split_type() { return type_of<Split>("split", "Copies each entity, or undoes a batch."); }

}  // namespace aggsim::library
