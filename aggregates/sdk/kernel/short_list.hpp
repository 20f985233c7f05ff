#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace aggsim::kernel {

// A vector of plain values whose first lies within it. Most calendars and inboxes hold one thing at a
// time, so theirs then shares the node's cache lines, and adding it takes a third of the instructions.
template <class T>
class ShortList {
 public:
  ShortList() = default;
  ShortList(const ShortList&) = delete;
  ShortList& operator=(const ShortList&) = delete;

  bool empty() const { return count == 0; }
  std::size_t size() const { return count; }
  T* begin() const { return items; }
  T* end() const { return items + count; }
  T& operator[](std::size_t place) const { return items[place]; }

  // A new last item, for the caller to fill in.
  T& extend() {
    if (count == room) [[unlikely]] {
      grow();
    }
    return items[count++];
  }
  // The item stays as it is until the next `extend`.
  T& take_last() { return items[--count]; }
  void drop_first(std::size_t many) {
    count = static_cast<std::size_t>(std::copy(items + many, end(), items) - items);
  }
  // Gives back all but a little room, since each of many aggregates may need much for a moment.
  void clear() {
    count = 0;
    if (room > little) shrink();
  }

 private:
  static constexpr std::size_t little = 4;

  [[gnu::noinline]] void grow() {
    room *= room < 256 ? 4 : 2;
    Room larger(static_cast<T*>(::operator new(room * sizeof(T))));
    items = std::uninitialized_copy(begin(), end(), larger.get()) - count;
    outside = std::move(larger);
  }
  [[gnu::noinline]] void shrink() {
    items = &first;
    room = 1;
    outside.reset();
  }

  struct Free {
    void operator()(T* memory) const { ::operator delete(memory); }
  };
  using Room = std::unique_ptr<T, Free>;

  T* items = &first;
  std::size_t count = 0;
  T first{};
  std::size_t room = 1;
  Room outside;
};

}  // namespace aggsim::kernel
