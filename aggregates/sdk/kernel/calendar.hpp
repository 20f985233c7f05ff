#pragma once

#include <aggsim/event.hpp>
#include <aggsim/indexed_heap.hpp>

#include "aggregates/sdk/kernel/small_vector.hpp"

namespace aggsim::kernel {

// One aggregate's future event list, in the order of rule 3: tag, priority, order of scheduling.
// A cancelled event is removed at once.
class Calendar {
 public:
  bool empty() const { return heap.empty(); }
  Tag next() const { return heap.empty() ? Tag::never() : heap.top().tag; }
  bool has_due(Tag tag) const { return !heap.empty() && heap.top().tag <= tag; }
  // Removes and returns the first event.
  Occurrence& pop();
  static void serve(Occurrence& event) { event.happen(); }

  // `event` must not be pending, and `other` must be.
  void add(Occurrence& event, Tag tag);
  void add_before(Occurrence& event, Occurrence& other);
  static void add_after(Occurrence& event, Occurrence& other);
  // `event` must be pending.
  void remove(Occurrence& event);

 private:
  struct Slot {
    Tag tag;
    std::uint64_t order;  // Priority in the top 16 bits, highest first; then the order of scheduling.
    Occurrence* first;    // The head of a chain of events placed before or after one another.
  };
  struct Order {
    static bool precedes(const Slot& a, const Slot& b) {
      return a.tag != b.tag ? a.tag < b.tag : a.order < b.order;
    }
    static void set_index(const Slot& slot, std::size_t index) {
      slot.first->place = static_cast<std::uint32_t>(index);
    }
  };

  void set_chain_head(std::size_t index, Occurrence& event);

  IndexedHeap<Slot, Order, SmallVector<Slot>> heap;
  std::uint64_t scheduled = 0;
};

inline Occurrence& Calendar::pop() {
  Occurrence& event = *heap.top().first;
  if (heap.size() == 1 && event.next == nullptr) {
    heap.erase(0);
    event.place = Occurrence::not_pending;
  } else {
    remove(event);
  }
  return event;
}

inline void Calendar::add(Occurrence& event, Tag tag) {
  event.due_tag = tag;
  heap.push({tag, static_cast<std::uint64_t>(INT16_MAX - event.rank) << 48 | scheduled++, &event});
}

}  // namespace aggsim::kernel
