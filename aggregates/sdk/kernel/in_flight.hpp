#pragma once

#include <aggsim/entity.hpp>
#include <deque>

namespace aggsim::kernel {

// The entities that an output sent recently enough that they may still be on a delayed link.
class InFlightEntities {
 public:
  struct Sent {
    Time time;
    std::uint64_t id;
  };

  explicit InFlightEntities(Duration longest_time) : longest(longest_time) {}

  void add(Time now, const Entity& entity) {
    forget(now);
    recent.push_back({now, entity.id()});
    for (const Entity& member : entity.members()) add(now, member);
  }
  // Drops those that have arrived by `now`.
  void forget(Time now) {
    while (!recent.empty() && recent.front().time + longest <= now) recent.pop_front();
  }
  const std::deque<Sent>& entities() const { return recent; }

 private:
  Duration longest;
  std::deque<Sent> recent;
};

}  // namespace aggsim::kernel
