#include "aggregates/library/station/places.hpp"

namespace aggsim::library {

bool Places::take(Job& job) {
  if (taken < limit) {
    occupy(job);
    return true;
  }
  if (go_by_id()) {
    awaited.add(job.entity.id(), &job);
  } else {
    blocked.push_back(job);
  }
  return false;
}

void Places::occupy(const Job& job) {
  ++taken;
  if (holders) holders->insert(job.entity.id());
}

Job* Places::free(std::uint64_t id) {
  if (go_by_id()) {
    // One signal may go to every station that the entity can have come from.
    const auto found = awaited.lower_bound(id);
    if (found == awaited.end() || found->first != id) return nullptr;
    ever_freed = true;
    return awaited.take(found);
  }
  if (taken == 0) {
    owner->warn("signals to \"freed\" were ignored while all \"places\" were free");
    return nullptr;
  }
  --taken;
  ever_freed = true;
  if (holders && holders->extract(id).empty()) holders.reset();
  if (blocked.empty()) return nullptr;
  auto& job = static_cast<Job&>(blocked.front());
  blocked.erase(job);
  occupy(job);
  return &job;
}

void Places::warn_if_never_freed() const {
  if (!blocked.empty() && !ever_freed)
    owner->warn("it ended blocked, and no signal ever came to \"freed\" to give one of its \"places\" back");
}

void Places::list(Whereabouts& whereabouts, Whereabouts::ResourceId channel, const OutputPort& out) const {
  for (const auto& [id, job] : awaited) whereabouts.holding(channel, id);
  if (blocked.empty()) return;
  std::optional<Whereabouts::QueueId> queue;
  if (holders) {
    const Whereabouts::ResourceId place = whereabouts.add_resource("place", limit);
    for (const std::uint64_t id : *holders) whereabouts.holding(place, id);
    queue = whereabouts.add_queue({.needs = {{place}}, .output = &out});
  }
  blocked.each([&](const Visit& job) {
    whereabouts.holding(channel, job.entity.id());
    queue ? whereabouts.waiting(job.entity, job.due(), *queue) : whereabouts.waiting(job.entity, job.due());
  });
}

}  // namespace aggsim::library
