#pragma once

#include <aggsim/recycling_map.hpp>
#include <aggsim/whereabouts.hpp>
#include <map>
#include <set>

#include "aggregates/library/station/job.hpp"

namespace aggsim::library {

// The room after a station, and the jobs that block their channels for want of it.
class Places {
 public:
  Places(Aggregate* station, std::int64_t count) : owner(station), limit(count) {}

  // Whether an entity leaves at once, and its channel stays blocked until its id comes back.
  bool go_by_id() const { return limit == 0; }

  // A job has finished. True if it has a place; otherwise it is kept as blocked.
  bool take(Job& job);
  // A signal has come to `freed`. Gives the job that no longer blocks its channel, if any.
  Job* free(std::uint64_t id);

  // From on_end.
  void warn_if_never_freed() const;
  // `channel` is the resource that blocked jobs hold.
  void list(Whereabouts& whereabouts, Whereabouts::ResourceId channel, const OutputPort& out) const;

 private:
  void occupy(const Job& job);

  Aggregate* owner;
  std::int64_t limit;
  std::int64_t taken = 0;
  bool ever_freed = false;
  VisitList blocked;
  RecyclingMap<std::multimap<std::uint64_t, Job*>> awaited;
  // The ids of those that have the places. They are known while places are freed by the entities that took
  // them.
  std::optional<std::multiset<std::uint64_t>> holders{std::in_place};
};

}  // namespace aggsim::library
