#pragma once

#include <aggsim/param.hpp>
#include <optional>

#include "aggregates/library/visit.hpp"

namespace aggsim::library {

enum class Discipline { fifo, lifo, priority, shortest };

// The parameter `discipline`, whose words are in the order of Discipline.
Choice discipline_parameter(Aggregate* owner, const char* about);

// How long an entity will wait; nothing if it never gives up.
inline std::optional<Duration> draw_patience(EntityParam<Duration>& patience, const Entity& entity) {
  return patience.given() ? std::optional(patience(entity)) : std::nullopt;
}

// Sets the entity's attribute `wait` to the time since it arrived, and returns that time.
inline Duration stamp_wait(Visit& visit, const Aggregate& owner) {
  static const Symbol name = "wait";
  const Duration waited = owner.now() - visit.arrived;
  visit.entity.set(name, owner.unit().count(waited));
  return waited;
}

// Those who wait at a station or a pool. An operation takes constant time in order of arrival or its
// reverse, and log n otherwise.
class WaitingLine {
 public:
  // From on_setup.
  void follow(Aggregate& owner, const Choice& parameter);
  // From on_end.
  void warn_if_unranked(Aggregate& owner) const;
  Discipline discipline() const { return order; }

  // Gives a new visit the rank that it keeps. `need` is what `shortest` compares.
  void rank(Visit& visit, double need) {
    if (by_rank()) visit.rank = order == Discipline::shortest ? need : -priority_of(visit.entity);
  }

  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  Visit& next() const {
    if (by_rank()) return ranked.top();
    return order == Discipline::fifo ? arrivals.front() : arrivals.back();
  }

  // When its patience runs out, the visit happens, after its owner's other events of that tag.
  void join(Visit& visit, const std::optional<Duration>& patience) {
    by_rank() ? ranked.push(visit) : arrivals.push_back(visit);
    ++count;
    if (patience) start_patience(visit, *patience);
  }
  void remove(Visit& visit) {
    by_rank() ? ranked.erase(visit) : arrivals.erase(visit);
    --count;
    if (visit.impatient) stop_patience(visit);
  }

 private:
  bool by_rank() const { return order >= Discipline::priority; }
  double priority_of(const Entity& entity);
  static void start_patience(Visit& visit, Duration patience);
  static void stop_patience(Visit& visit);

  Discipline order = Discipline::fifo;
  bool saw_priority = false;
  std::size_t count = 0;
  VisitList arrivals;
  VisitHeap<goes_before> ranked;
  std::optional<Entity> first_unranked;
};

}  // namespace aggsim::library
