#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

namespace aggsim::kernel {

// A vector of trivially copyable values, with inline storage for one. Most calendars and inboxes hold one
// item at a time, which then shares the node's cache lines and takes a third of the instructions to add.
template <class T>
class SmallVector {
 public:
  SmallVector() = default;
  SmallVector(const SmallVector&) = delete;
  SmallVector& operator=(const SmallVector&) = delete;

  bool empty() const { return count == 0; }
  std::size_t size() const { return count; }
  T* begin() const { return items; }
  T* end() const { return items + count; }
  T& operator[](std::size_t index) const { return items[index]; }

  // The new item is not initialised.
  T& emplace_back() {
    if (count == capacity) [[unlikely]] {
      grow();
    }
    return items[count++];
  }
  void pop_back() { --count; }
  void drop_first(std::size_t dropped) {
    count = static_cast<std::size_t>(std::copy(items + dropped, end(), items) - items);
  }
  // Frees a large buffer, because each of dropped aggregates may need one briefly.
  void clear() {
    count = 0;
    if (capacity > kept_capacity) shrink();
  }

 private:
  static constexpr std::size_t kept_capacity = 4;

  [[gnu::noinline]] void grow() {
    capacity *= capacity < 256 ? 4 : 2;
    Buffer larger(static_cast<T*>(::operator new(capacity * sizeof(T))));
    items = std::uninitialized_copy(begin(), end(), larger.get()) - count;
    allocated = std::move(larger);
  }
  [[gnu::noinline]] void shrink() {
    items = &inline_item;
    capacity = 1;
    allocated.reset();
  }

  struct Free {
    void operator()(T* memory) const { ::operator delete(memory); }
  };
  using Buffer = std::unique_ptr<T, Free>;

  T* items = &inline_item;
  std::size_t count = 0;
  T inline_item{};
  std::size_t capacity = 1;
  Buffer allocated;
};

}  // namespace aggsim::kernel
