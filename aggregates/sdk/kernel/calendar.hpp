#pragma once

#include <aggsim/event.hpp>

#include "aggregates/sdk/kernel/short_list.hpp"

namespace aggsim::kernel {

// One aggregate's pending events, in the order of rule 3: tag, priority, order of scheduling.
// A cancelled event leaves at once.
class Calendar {
 public:
  bool empty() const { return heap.empty(); }
  Tag next() const { return heap.empty() ? Tag::never() : heap[0].tag; }
  bool has_due(Tag tag) const { return !heap.empty() && heap[0].tag <= tag; }
  // Takes out the first.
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
    Occurrence* first;

    bool precedes(const Slot& other) const {
      return tag != other.tag ? tag < other.tag : order < other.order;
    }
  };

  void put(std::size_t place, const Slot& slot);
  void settle(std::size_t place, const Slot& original);

  ShortList<Slot> heap;
  std::uint64_t scheduled = 0;
};

inline void Calendar::put(std::size_t place, const Slot& slot) {
  heap[place] = slot;
  slot.first->place = static_cast<std::uint32_t>(place);
}

inline Occurrence& Calendar::pop() {
  Occurrence& event = *heap[0].first;
  if (heap.size() == 1 && event.next == nullptr) {
    heap.take_last();
    event.place = Occurrence::not_pending;
  } else {
    remove(event);
  }
  return event;
}

inline void Calendar::add(Occurrence& event, Tag tag) {
  event.due_tag = tag;
  event.place = static_cast<std::uint32_t>(heap.size());
  Slot& slot = heap.extend();
  slot.tag = tag;
  slot.order = static_cast<std::uint64_t>(INT16_MAX - event.rank) << 48 | scheduled++;
  slot.first = &event;
  if (heap.size() > 1) settle(heap.size() - 1, slot);
}

}  // namespace aggsim::kernel
