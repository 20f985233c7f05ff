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

 private:
  [[gnu::noinline]] void grow() {
    auto larger = std::make_unique<T[]>(room *= 2);
    std::copy(begin(), end(), larger.get());
    outside = std::move(larger);
    items = outside.get();
  }

  T* items = &first;
  std::size_t count = 0;
  T first{};
  std::size_t room = 1;
  std::unique_ptr<T[]> outside;
};

}  // namespace aggsim::kernel
