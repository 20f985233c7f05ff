#include <aggsim/sdk.hpp>
#include <cmath>
#include <unordered_map>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

constexpr Bounds sizes{1};

class Batch : public Aggregate {
  // A batch that is being filled, and the event of its timeout.
  struct Lot final : Occurrence {
    Lot(Batch* batch, Value its_key) : Occurrence(batch), key(std::move(its_key)) {}
    void happen() override { static_cast<Batch&>(*owner).send(*this); }

    Value key;
    std::vector<Entity> members;  // Of a permanent batch, only the first.
    std::vector<Time> arrivals;
    std::int64_t wanted = 0;
  };

  Input<Entity> in{this, "in", &Batch::arrive, {.about = "entities to gather"}};
  Output<Entity> out{this, "out", {.about = "a new entity for each batch", .expects_link = true}};
  EntityParam<std::int64_t> size{this, "size", "entities in a full batch, drawn when its first arrives"};
  EntityParam<Duration> timeout{this, "timeout", "how long after its first a batch leaves unfilled",
                                optional};
  Param<bool> permanent{this, "permanent", "whether the members are dropped, so that it cannot be split",
                        "false"};
  EntityParam<Value> by{this, "by", "one batch is filled for each value", optional};
  EntityInputs inputs{this};
  Tally size_sent{this, "size", "entities in each batch that left"};
  Tally wait{this, "wait", "time from an entity's arrival until its batch left"};

  std::unordered_map<Value, Lot> lots;
  bool keeps_members = true;

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {"size"});
    sizes.check(size);
    keeps_members = !permanent();
  }

  void arrive(Entity entity) {
    const Value key = by.given() ? by(entity) : Value();
    if (!key.is_text() && std::isnan(key.number())) throw Error("\"by\" is not a number");
    Lot& lot = lots.try_emplace(key, this, key).first->second;
    if (lot.arrivals.empty()) {
      lot.wanted = sizes.draw(size, entity);
      if (timeout.given()) lot.after(timeout(entity));
    }
    if (keeps_members || lot.members.empty()) lot.members.push_back(std::move(entity));
    lot.arrivals.push_back(now());
    if (std::ssize(lot.arrivals) == lot.wanted) send(lot);
  }

  void send(Lot& lot) {
    static const Symbol size_attribute = "size";
    lot.cancel();
    size_sent.add(static_cast<double>(lot.arrivals.size()));
    for (const Time arrival : lot.arrivals) wait.add(now() - arrival);

    Entity batch = create_entity();
    batch.set_all(lot.members.front().attributes());
    batch.set(size_attribute, lot.arrivals.size());
    if (keeps_members) batch.set_members(std::move(lot.members));
    lot.members.clear();
    lot.arrivals.clear();
    if (by.given()) lots.erase(lots.find(lot.key));
    out.send(std::move(batch));
  }

  void list_entities(Whereabouts& whereabouts) const override {
    for (const auto& [key, lot] : lots) {
      for (std::size_t at = 0; at < lot.arrivals.size(); ++at)
        whereabouts.waiting(lot.members[keeps_members ? at : 0], lot.arrivals[at]);
    }
  }
};

}  // namespace

AggregateType batch_type() { return type_of<Batch>("batch", "Gathers entities, and sends them on as one."); }

}  // namespace aggsim::library
