#include "aggregates/sdk/kernel/inbox.hpp"

#include <algorithm>
#include <tuple>

namespace aggsim::kernel {
namespace {

constexpr auto later = [](const Delivery& a, const Delivery& b) {
  return a.tag != b.tag ? a.tag > b.tag : std::tie(a.sender, a.number) > std::tie(b.sender, b.number);
};

}  // namespace

void Inbox::make_room() {
  constexpr std::uint32_t least_capacity = 4;
  const auto count = static_cast<std::uint32_t>(tail - head);
  if (!buffer || count > capacity / 2) {
    // An inbox that needs a buffer again will probably need about as much as before.
    capacity = std::max(least_capacity, buffer ? 2 * capacity : capacity);
    std::unique_ptr<Delivery, Free> larger(
        static_cast<Delivery*>(::operator new(capacity * sizeof(Delivery))));
    std::uninitialized_copy(head, tail, larger.get());
    buffer = std::move(larger);
  } else {
    std::copy(head, tail, buffer.get());
  }
  head = buffer.get();
  tail = head + count;
}

void Inbox::insert(const Delivery& delivery) {
  if (!buffer || tail == buffer.get() + capacity) make_room();
  // A sorted list is a heap already.
  is_heap = is_heap || !later(delivery, tail[-1]);
  *tail++ = delivery;
  if (is_heap) std::push_heap(head, tail, later);
  limit = is_heap ? tail : buffer.get() + capacity;
}

void Inbox::remove_from_heap() {
  std::pop_heap(head, tail, later);
  limit = --tail;
  if (head != tail) return;
  is_heap = false;
  release_buffer();
}

// Each of many aggregates may need a large one, but only briefly.
void Inbox::release_buffer() {
  if (head - buffer.get() < capacity / 4) capacity /= 2;
  buffer.reset();
  head = tail = &own;
  limit = &own + 1;
  own.tag = Tag::never();
}

void Inbox::discard() {
  for (; head != tail; remove_first()) head->port->type().destroy(head->payload);
}

}  // namespace aggsim::kernel
