#include "aggregates/sdk/kernel/calendar.hpp"

namespace aggsim::kernel {

[[gnu::noinline]] void Calendar::add_among_others(Occurrence& event) {
  const Slot slot{event.due_tag, order_of(event, ++scheduled), &event};
  if (!Order::precedes(slot, front)) return others.push(slot);
  others.push(std::exchange(front, slot));
  event.place = in_front;
}

void Calendar::set_chain_head(std::uint32_t place, Occurrence& event) {
  if (place != in_front) return others.replace(place, {others[place].tag, others[place].order, &event});
  front.first = &event;
  event.place = in_front;
}

void Calendar::add_before(Occurrence& event, Occurrence& other) {
  if (other.previous != nullptr) return add_after(event, *other.previous);
  event.due_tag = other.due_tag;
  event.next = &other;
  other.previous = &event;
  set_chain_head(other.place, event);
}

void Calendar::add_after(Occurrence& event, Occurrence& other) {
  event.due_tag = other.due_tag;
  event.place = other.place;  // Marks it pending. Only the head of a chain has a valid heap index.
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
    set_chain_head(place, *next);
  } else if (place != in_front) {
    others.erase(place);
  } else if (others.empty()) {
    front = Slot();
  } else {
    front = others.top();
    others.erase(0);
    front.first->place = in_front;
  }
}

}  // namespace aggsim::kernel
