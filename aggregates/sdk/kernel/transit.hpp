#pragma once

#include <aggsim/entity.hpp>
#include <deque>

namespace aggsim::kernel {

// The entities that an output has sent so lately that they may still be on a link.
class Transit {
 public:
  struct Sent {
    Time time;
    std::uint64_t id;
  };

  explicit Transit(Duration longest_time) : longest(longest_time) {}

  void add(Time now, const Entity& entity) {
    forget(now);
    recent.push_back({now, entity.id()});
    for (const Entity& member : entity.members()) add(now, member);
  }
  // Drops those that have arrived by then.
  void forget(Time now) {
    while (!recent.empty() && recent.front().time + longest <= now) recent.pop_front();
  }
  const std::deque<Sent>& entities() const { return recent; }

 private:
  Duration longest;
  std::deque<Sent> recent;
};

}  // namespace aggsim::kernel
