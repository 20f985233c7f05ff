#pragma once

#include <aggsim/ports.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace aggsim {

namespace v1 {
class Whereabouts;
}

// From on_setup: says that entities may wait here for one another, so that runs are examined for deadlock.
void may_deadlock(Aggregate& aggregate);

// What Aggregate::list_entities fills in: where each of its entities is, and what it waits for. From all the
// lists, aggsim finds deadlocks, entities that are left waiting, and units that were never released. The live
// page shows them.
class Whereabouts {
 public:
  using ResourceId = std::uint32_t;
  using QueueId = std::uint32_t;

  struct Need {
    ResourceId resource;
    std::int64_t count = 1;
  };
  // What those in one queue wait for.
  struct Wait {
    std::vector<Need> needs;              // All at once.
    std::optional<QueueId> behind;        // A queue that must be served first.
    std::vector<const InputPort*> lacks;  // An entity must come at each.
    bool for_copy = false;                // Each waits for a copy of itself.
    // The way through the aggregate that this queue lies on. If it names none, whatever comes in may leave by
    // any output.
    const InputPort* input = nullptr;
    const OutputPort* output = nullptr;
  };

  // An entity that has been named, as the live page shows it.
  struct Resident {
    // As in the protocol.
    enum class State { moving, waiting, borrowing, requesting, unlisted };

    std::uint64_t id;
    Entity entity;
    State state;
    std::optional<Time> since;
    std::optional<QueueId> queue;
  };

  // With `named`, each entity is also added there.
  Whereabouts(const Aggregate& aggregate, v1::Whereabouts& target, bool is_idle, bool in_detail,
              std::vector<Resident>* named = nullptr);

  // Whether nothing is left to do in the run, so that no signal will ever come.
  bool idle() const { return run_is_idle; }

  // Each entity that is here is named in one of these four.
  // It will move on by itself, as one in service does.
  void moving(const Entity& entity);
  // It waits, but may give up, or waits for something that no entity holds.
  void waiting(const Entity& entity, Time since);
  // It waits for a loan, which the lender lists.
  void borrowing(const Entity& entity);
  // It waits in that queue, however long it takes.
  void waiting(const Entity& entity, Time since, QueueId queue);

  // The same for one that is elsewhere, as the holder of a loan is.
  void requesting(std::uint64_t id, Time since, std::optional<QueueId> queue);
  QueueId add_queue(const Wait& wait);
  // `capacity` is the most units that it will have from now on. The holders of one that `is_lent` go
  // elsewhere, and must come back to release it.
  ResourceId add_resource(std::string_view name, std::int64_t capacity, bool is_lent = false);
  void holding(ResourceId resource, std::uint64_t id, std::int64_t count = 1);
  // It will make further entities.
  void makes_more();
  // It may have entities that it has not named.
  void incomplete();

 private:
  void add_members(const Entity& entity);
  void add_wait(std::uint64_t id, Time since, std::optional<QueueId> queue);
  void add_resident(const Entity& entity, Resident::State state, std::optional<Time> since = {},
                    std::optional<QueueId> queue = {});

  const Aggregate& owner;
  v1::Whereabouts& message;
  std::vector<Resident>* residents;
  std::optional<Time> first_wait;
  bool run_is_idle;
  bool detailed;
};

}  // namespace aggsim
