#include "aggregates/sdk/kernel/calendar.hpp"

namespace aggsim::kernel {

void Calendar::settle(std::size_t place, const Slot& original) {
  const Slot slot = original;
  for (; place > 0 && slot.precedes(heap[(place - 1) / 2]); place = (place - 1) / 2) {
    put(place, heap[(place - 1) / 2]);
  }
  for (std::size_t child = 2 * place + 1; child < heap.size(); child = 2 * place + 1) {
    if (child + 1 < heap.size() && heap[child + 1].precedes(heap[child])) ++child;
    if (slot.precedes(heap[child])) break;
    put(place, heap[child]);
    place = child;
  }
  put(place, slot);
}

void Calendar::add_before(Occurrence& event, Occurrence& other) {
  if (other.previous != nullptr) return add_after(event, *other.previous);
  event.due_tag = other.due_tag;
  event.place = other.place;
  event.next = &other;
  other.previous = &event;
  heap[event.place].first = &event;
}

void Calendar::add_after(Occurrence& event, Occurrence& other) {
  event.due_tag = other.due_tag;
  event.place = other.place;  // Marks it pending. Only the first of a chain keeps its place up to date.
  event.previous = &other;
  event.next = std::exchange(other.next, &event);
  if (event.next != nullptr) event.next->previous = &event;
}

void Calendar::remove(Occurrence& event) {
  const std::uint32_t place = std::exchange(event.place, Occurrence::not_pending);
  Occurrence* previous = std::exchange(event.previous, nullptr);
  Occurrence* next = std::exchange(event.next, nullptr);
  if (next != nullptr) next->previous = previous;
  if (previous != nullptr) {
    previous->next = next;
  } else if (next != nullptr) {
    heap[place].first = next;
    next->place = place;
  } else {
    const Slot& moved = heap.take_last();
    if (place < heap.size()) settle(place, moved);
  }
}

}  // namespace aggsim::kernel
