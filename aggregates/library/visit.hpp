#pragma once

#include <aggsim/event.hpp>
#include <concepts>
#include <cstdint>
#include <memory>
#include <vector>

// An entity's stay where it may have to wait, and the containers that it moves between without allocating.
namespace aggsim::library {

// Within a tag, work ends first. Then shifts change and channels fail, and last a patience runs out.
inline constexpr int disturbance_priority = -1;
inline constexpr int patience_priority = -2;

// It keeps one address from arrival to leaving, is in one list and one heap at most, and is its own event:
// the end of its patience or of its service.
struct Visit : Occurrence {
  using Occurrence::Occurrence;

  Time arrived;
  Entity entity;
  double rank = 0;           // The lower goes first,
  std::uint64_t number = 0;  // and then the earlier arrival.
  Visit* ahead = nullptr;
  Visit* behind = nullptr;
  std::uint32_t heap_place = 0;
  bool impatient = false;  // Whether its event is the end of its patience.

  void start_patience(Duration patience) {
    impatient = true;
    set_priority(patience_priority);
    after(patience);
  }
  // Does nothing if it has none.
  void stop_patience() {
    if (!impatient) return;
    impatient = false;
    cancel();
    set_priority(0);
  }

 protected:
  ~Visit() = default;
};

inline bool goes_before(const Visit& a, const Visit& b) {
  return a.rank != b.rank ? a.rank < b.rank : a.number < b.number;
}
inline bool goes_after(const Visit& a, const Visit& b) { return goes_before(b, a); }

// Visits in the order in which they were added. Every operation takes constant time.
class VisitList {
 public:
  std::size_t size() const { return count; }
  bool empty() const { return count == 0; }
  Visit& front() const { return *first; }
  Visit& back() const { return *last; }

  void each(const std::invocable<const Visit&> auto& call) const {
    for (const Visit* visit = first; visit != nullptr; visit = visit->behind) call(*visit);
  }

  void push_back(Visit& visit) {
    visit.ahead = last;
    visit.behind = nullptr;
    (last != nullptr ? last->behind : first) = &visit;
    last = &visit;
    ++count;
  }
  void erase(const Visit& visit) {
    (visit.ahead != nullptr ? visit.ahead->behind : first) = visit.behind;
    (visit.behind != nullptr ? visit.behind->ahead : last) = visit.ahead;
    --count;
  }

 private:
  Visit* first = nullptr;
  Visit* last = nullptr;
  std::size_t count = 0;
};

// Visits with the first by `precedes` on top. Unlike std::priority_queue, it can erase any of them in log n.
template <bool (*precedes)(const Visit&, const Visit&)>
class VisitHeap {
 public:
  bool empty() const { return visits.empty(); }
  Visit& top() const { return *visits.front(); }
  // In no particular order.
  const std::vector<Visit*>& all() const { return visits; }

  void push(Visit& visit) {
    visits.push_back(&visit);
    put(visit, rise(visit, visits.size() - 1));
  }
  void erase(const Visit& visit) {
    Visit& filler = *visits.back();
    visits.pop_back();
    if (&filler != &visit) put(filler, sink(filler, rise(filler, visit.heap_place)));
  }

 private:
  // Each moves the hole to where the visit belongs, and returns that place.
  std::size_t rise(const Visit& visit, std::size_t hole) {
    while (hole > 0) {
      const std::size_t parent = (hole - 1) / 2;
      if (!precedes(visit, *visits[parent])) break;
      put(*visits[parent], hole);
      hole = parent;
    }
    return hole;
  }
  std::size_t sink(const Visit& visit, std::size_t hole) {
    for (std::size_t child = 2 * hole + 1; child < visits.size(); child = 2 * hole + 1) {
      if (child + 1 < visits.size() && precedes(*visits[child + 1], *visits[child])) ++child;
      if (!precedes(*visits[child], visit)) break;
      put(*visits[child], hole);
      hole = child;
    }
    return hole;
  }
  void put(Visit& visit, std::size_t place) {
    visits[place] = &visit;
    visit.heap_place = static_cast<std::uint32_t>(place);
  }

  std::vector<Visit*> visits;
};

// Owns an aggregate's visits, and uses again those that have ended.
template <std::derived_from<Visit> Kind>
class Visits {
 public:
  Kind& begin(Aggregate* owner, Entity entity) {
    if (spare == nullptr) spare = all.emplace_back(std::make_unique<Kind>(owner)).get();
    Visit& visit = *std::exchange(spare, spare->behind);
    visit.arrived = owner->now();
    visit.entity = std::move(entity);
    visit.number = begun++;
    return static_cast<Kind&>(visit);
  }
  // The visit must be in no container, and not pending.
  Entity end(Kind& visit) {
    visit.behind = std::exchange(spare, &visit);
    return std::move(visit.entity);
  }
  // Those that have ended too.
  void each(const std::invocable<const Kind&> auto& call) const {
    for (const std::unique_ptr<Kind>& visit : all) call(*visit);
  }

 private:
  Visit* spare = nullptr;
  std::uint64_t begun = 0;
  std::vector<std::unique_ptr<Kind>> all;
};

}  // namespace aggsim::library
