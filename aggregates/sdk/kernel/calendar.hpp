#pragma once

#include <aggsim/event.hpp>
#include <aggsim/indexed_heap.hpp>

namespace aggsim::kernel {

// One aggregate's future event list, in the order of rule 3: tag, priority, order of scheduling.
// A cancelled event is removed at once.
//
// Most hold one event at a time, so the first lies here, and only the others in a heap. That gains 4.4% of
// instructions.
class Calendar {
 public:
  Tag next() const { return front.tag; }
  const Occurrence* first() const { return front.first; }
  bool has_due(Tag tag) const { return front.tag <= tag; }
  // These three need an event. The last two remove the first, and return it.
  bool has_only_one() const { return others.empty() && front.first->next == nullptr; }
  Occurrence& pop_only_one() {
    front.tag = Tag::never();
    front.first->place = Occurrence::not_pending;
    return *std::exchange(front.first, nullptr);
  }
  Occurrence& pop() {
    Occurrence& event = *front.first;
    remove(event);
    return event;
  }
  static void serve(Occurrence& event) { event.happen(); }

  // `event` must not be pending, and `other` must be.
  void add(Occurrence& event, Tag tag);
  void add_before(Occurrence& event, Occurrence& other);
  static void add_after(Occurrence& event, Occurrence& other);
  // `event` must be pending.
  void remove(Occurrence& event);

 private:
  static constexpr std::uint32_t in_front = Occurrence::not_pending - 1;

  struct Slot {
    Tag tag = Tag::never();
    std::uint64_t order = 0;      // Priority in the top 16 bits, highest first; then the order of scheduling.
    Occurrence* first = nullptr;  // The head of a chain of events placed before or after one another.
  };
  struct Order {
    static bool precedes(const Slot& a, const Slot& b) {
      return a.tag != b.tag ? a.tag < b.tag : a.order < b.order;
    }
    static void set_index(const Slot& slot, std::size_t index) {
      slot.first->place = static_cast<std::uint32_t>(index);
    }
  };

  static std::uint64_t order_of(const Occurrence& event, std::uint64_t number) {
    return static_cast<std::uint64_t>(INT16_MAX - event.rank) << 48 | number;
  }
  void add_among_others(Occurrence& event);
  void set_chain_head(std::uint32_t place, Occurrence& event);

  Slot front;
  std::uint64_t scheduled = 0;  // Counts those that found others there.
  IndexedHeap<Slot, Order> others;
};

inline void Calendar::add(Occurrence& event, Tag tag) {
  event.due_tag = tag;
  if (front.first != nullptr) return add_among_others(event);
  front.tag = tag;
  front.order = order_of(event, 0);
  front.first = &event;
  event.place = in_front;
}

}  // namespace aggsim::kernel
