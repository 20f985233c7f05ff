#pragma once

#include <aggsim/event.hpp>
#include <aggsim/indexed_heap.hpp>
#include <aggsim/prefetch.hpp>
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

// Visits with the first by `goes_first` on top. Unlike std::priority_queue, it can erase any of them in
// logarithmic time.
template <bool (*goes_first)(const Visit&, const Visit&)>
class VisitHeap {
 public:
  bool empty() const { return heap.empty(); }
  Visit& top() const { return *heap.top(); }
  // In no particular order.
  const std::vector<Visit*>& all() const { return heap.entries(); }

  [[gnu::noinline]] void push(Visit& visit) { heap.push(&visit); }
  [[gnu::noinline]] void erase(const Visit& visit) { heap.erase(visit.heap_place); }

 private:
  struct Order {
    static bool precedes(const Visit* a, const Visit* b) { return goes_first(*a, *b); }
    static void set_index(Visit* visit, std::size_t index) {
      visit->heap_place = static_cast<std::uint32_t>(index);
    }
  };

  IndexedHeap<Visit*, Order> heap;
};

// Owns an aggregate's visits, and uses again those that have ended.
template <std::derived_from<Visit> Kind>
class Visits {
 public:
  Kind& begin(Aggregate* owner, Entity entity) {
    if (spare == nullptr) make_spare(owner);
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
  void prefetch_spare() const { prefetch(static_cast<const Kind*>(spare)); }
  // Those that have ended too.
  void each(const std::invocable<const Kind&> auto& call) const {
    for (const std::unique_ptr<Kind>& visit : all) call(*visit);
  }

 private:
  [[gnu::noinline]] void make_spare(Aggregate* owner) {
    spare = all.emplace_back(std::make_unique<Kind>(owner)).get();
  }

  Visit* spare = nullptr;
  std::uint64_t begun = 0;
  std::vector<std::unique_ptr<Kind>> all;
};

}  // namespace aggsim::library
