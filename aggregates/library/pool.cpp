#include <aggsim/sdk.hpp>
#include <map>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {
namespace {

class Pool : public Aggregate {
  struct Request final : Visit {
    using Visit::Visit;
    void happen() override { static_cast<Pool&>(*owner).abandon(*this); }

    std::int64_t units = 0;
  };

  Input<Entity> seize_in{this, "seize", &Pool::seize, {.about = "entities that ask for units"}};
  Input<Entity> release_in{this, "release", &Pool::release, {.about = "entities that give their units back"}};
  Output<Entity> seized{this, "seized", {.about = "entities that got their units", .expects_link = true}};
  Output<Entity> released{this, "released", {.about = "entities that gave them back", .expects_link = true}};
  Output<Entity> abandoned_out{this, "abandoned", {.about = "entities whose patience ran out"}};

  Param<std::int64_t> size{this, "size", "units in the pool"};
  EntityParam<std::int64_t> amount{this, "amount", "units that an entity asks for", "1"};
  Choice discipline = discipline_parameter(this, "who is served next; `shortest` is the smallest amount");
  EntityParam<Duration> patience{this, "patience", "how long an entity will wait, drawn on arrival",
                                 optional};

  Count abandoned{this, "abandoned", "entities whose patience ran out"};
  Tally wait{this, "wait", "time from asking for units to getting them"};
  Level length{this, "length", "entities waiting"};
  Level busy{this, "busy", "units held"};
  Level utilization{this, "utilization", "share of the units that is held"};

  Visits<Request> requests;
  WaitingLine line;
  std::multimap<std::uint64_t, std::int64_t> holdings;  // Units by entity id, in order of seizing.
  std::int64_t total = 0;
  std::int64_t held = 0;

  // A request for more than there is would hold up the line for good.
  Bounds amounts() const { return {1, total, ", the pool's size"}; }

  void on_setup() override {
    sets_attributes(*this, {"wait"});
    total = Bounds{1}.read(size);
    amounts().check(amount);
    line.follow(*this, discipline);
  }

  void on_end() override { line.warn_if_unranked(*this); }

  void seize(Entity entity) {
    Request& request = requests.begin(this, std::move(entity));
    request.units = amounts().draw(amount, request.entity);
    line.rank(request, static_cast<double>(request.units));
    line.join(request, draw_patience(patience, request.entity));
    serve_line();
  }

  void release(Entity entity) {
    const auto holding = holdings.lower_bound(entity.id());
    if (holding == holdings.end() || holding->first != entity.id()) {
      throw Error(
          "an entity came to \"release\" but holds nothing of this pool; "
          "send it through \"seize\" first, and release it once");
    }
    held -= holding->second;
    holdings.erase(holding);
    released.send(std::move(entity));
    serve_line();
  }

  void abandon(Request& request) {
    line.remove(request);
    stamp_wait(request, *this);
    abandoned.add();
    abandoned_out.send(requests.end(request));
    serve_line();  // Those behind it may need less.
  }

  void serve_line() {
    while (!line.empty()) {
      auto& request = static_cast<Request&>(line.next());
      if (request.units > total - held) break;
      line.remove(request);
      grant(request);
    }
    length.set(static_cast<double>(line.size()));
    busy.set(static_cast<double>(held));
    utilization.set(static_cast<double>(held) / static_cast<double>(total));
  }

  void grant(Request& request) {
    held += request.units;
    holdings.emplace(request.entity.id(), request.units);
    wait.add(stamp_wait(request, *this));
    seized.send(requests.end(request));
  }
};

}  // namespace

AggregateType pool_type() {
  return type_of<Pool>("pool", "Lends units of a resource, which entities hold until they release them.");
}

}  // namespace aggsim::library
