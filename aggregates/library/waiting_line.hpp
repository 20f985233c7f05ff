#pragma once

#include <aggsim/param.hpp>
#include <optional>

#include "aggregates/library/visit.hpp"

namespace aggsim::library {

// How long an entity will wait; nothing if it never gives up.
inline std::optional<Duration> draw_patience(EntityParam<Duration>& patience, const Entity& entity) {
  return patience.given() ? std::optional(patience(entity)) : std::nullopt;
}

inline const Symbol wait_attribute = "wait";

// Sets the entity's attribute `wait` to the time since it arrived, and returns that time in clock units.
inline double stamp_wait(Visit& visit, const Aggregate& owner) {
  const double waited = owner.unit().count(owner.now() - visit.arrived);
  visit.entity.set_number(wait_attribute, waited);
  return waited;
}

enum class Discipline { fifo, lifo, priority, shortest, order_by };

// The parameters `discipline` and `order_by`, which say who is served next.
class Ranking {
 public:
  Ranking(Aggregate* aggregate, const char* about_discipline);

  // From on_setup.
  void read(Aggregate& owner);
  // From on_end.
  void warn_if_unranked(Aggregate& owner) const;

  Discipline discipline() const { return order; }
  const Choice& discipline_parameter() const { return choice; }
  const EntityParam<double>& order_by() const { return key; }

  // Gives a new visit the rank that it keeps. `need` is what `shortest` compares.
  void rank(Visit& visit, double need) { visit.rank = order == Discipline::fifo ? 0 : rank_of(visit, need); }

 private:
  double rank_of(const Visit& visit, double need);
  double priority_of(const Entity& entity);

  Discipline order = Discipline::fifo;
  bool saw_priority = false;
  std::optional<Entity> first_unranked;
  Choice choice;
  EntityParam<double> key;
};

// Visits in order of rank. An operation takes constant time in order of arrival or its reverse, and log n
// otherwise.
class WaitingLine {
 public:
  // From on_setup. With `takes_back`, one that has left may join again, at its old place.
  void follow(Discipline discipline, bool takes_back) {
    by_rank = takes_back || discipline > Discipline::lifo;
    last_first = discipline == Discipline::lifo;
  }

  Visit& next() const {
    if (by_rank) return ranked.top();
    return last_first ? arrivals.back() : arrivals.front();
  }
  void join(Visit& visit) { by_rank ? ranked.push(visit) : arrivals.push_back(visit); }
  void remove(Visit& visit) { by_rank ? ranked.erase(visit) : arrivals.erase(visit); }
  void prefetch_last() const {
    if (!arrivals.empty()) prefetch(&arrivals.back().behind);
  }

 private:
  bool by_rank = false;
  bool last_first = false;
  VisitList arrivals;
  VisitHeap<goes_before> ranked;
};

}  // namespace aggsim::library
