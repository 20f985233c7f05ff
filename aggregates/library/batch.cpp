#include <aggsim/sdk.hpp>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

constexpr Bounds sizes{1};

class Batch : public Aggregate {
  Input<Entity> in{this, "in", &Batch::arrive, {.about = "entities to gather"}};
  Output<Entity> out{this, "out", {.about = "a new entity for each batch", .expects_link = true}};
  EntityParam<std::int64_t> size{this, "size", "entities in a full batch, drawn when its first arrives"};
  EntityParam<Duration> timeout{this, "timeout", "how long after its first a batch leaves unfilled",
                                optional};
  Param<bool> permanent{this, "permanent", "whether the members are dropped, so that it cannot be split",
                        "false"};
  Tally size_sent{this, "size", "entities in each batch that left"};
  Tally wait{this, "wait", "time from an entity's arrival until its batch left"};
  Event time_up{this, "timeout", &Batch::send};

  std::vector<Entity> members;  // Of a permanent batch, only the first.
  std::vector<Time> arrivals;
  std::int64_t wanted = 0;
  bool keeps_members = true;

  void on_setup() override {
    sets_attributes(*this, {"size"});
    sizes.check(size);
    keeps_members = !permanent();
  }

  void arrive(Entity entity) {
    if (arrivals.empty()) {
      wanted = sizes.draw(size, entity);
      if (timeout.given()) time_up.after(timeout(entity));
    }
    if (keeps_members || members.empty()) members.push_back(std::move(entity));
    arrivals.push_back(now());
    if (std::ssize(arrivals) == wanted) send();
  }

  void send() {
    static const Symbol size_attribute = "size";
    time_up.cancel();
    size_sent.add(static_cast<double>(arrivals.size()));
    for (const Time arrival : arrivals) wait.add(now() - arrival);

    Entity batch = create_entity();
    for (const auto& [attribute, value] : members.front().attributes()) batch.set(attribute, value);
    batch.set(size_attribute, arrivals.size());
    if (keeps_members) batch.set_members(std::move(members));
    members.clear();
    arrivals.clear();
    out.send(std::move(batch));
  }
};

}  // namespace

AggregateType batch_type() { return type_of<Batch>("batch", "Gathers entities, and sends them on as one."); }

}  // namespace aggsim::library
