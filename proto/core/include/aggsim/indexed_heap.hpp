#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace aggsim {

// A binary min-heap in which any entry can be replaced or erased in O(log n), given its index. Policy has
//
//   bool precedes(const Entry& a, const Entry& b)        a strict weak order
//   void set_index(const Entry& entry, std::size_t i)    called whenever an entry is stored at index i
//
// The children of index i are at 2i + 1 and 2i + 2.
template <class Entry, class Policy, class Storage = std::vector<Entry>>
class IndexedHeap {
 public:
  bool empty() const { return stored.empty(); }
  std::size_t size() const { return stored.size(); }
  const Entry& top() const { return stored[0]; }
  const Entry& operator[](std::size_t index) const { return stored[index]; }
  // In heap order.
  const Storage& entries() const { return stored; }
  Policy& policy() { return rules; }
  const Policy& policy() const { return rules; }

  void push(Entry entry) {
    const std::size_t last = stored.size();
    stored.emplace_back();
    store(sift_up(last, entry), entry);
  }
  void replace(std::size_t index, Entry entry) {
    const std::size_t higher = sift_up(index, entry);
    store(higher < index ? higher : sift_down(index, entry), entry);
  }
  void erase(std::size_t index) {
    const std::size_t last = stored.size() - 1;
    if (index == last) return stored.pop_back();
    const Entry moved = stored[last];
    stored.pop_back();
    replace(index, moved);
  }

 private:
  void store(std::size_t index, const Entry& entry) {
    stored[index] = entry;
    rules.set_index(entry, index);
  }
  // Each moves the hole to where `entry` belongs, and returns that index.
  std::size_t sift_up(std::size_t hole, const Entry& entry) {
    for (; hole > 0 && rules.precedes(entry, stored[(hole - 1) / 2]); hole = (hole - 1) / 2)
      store(hole, stored[(hole - 1) / 2]);
    return hole;
  }
  std::size_t sift_down(std::size_t hole, const Entry& entry) {
    const std::size_t count = stored.size();
    for (std::size_t child = 2 * hole + 1; child < count; child = 2 * hole + 1) {
      if (child + 1 < count) child += rules.precedes(stored[child + 1], stored[child]) ? 1 : 0;
      if (!rules.precedes(stored[child], entry)) break;
      store(std::exchange(hole, child), stored[child]);
    }
    return hole;
  }

  Storage stored;
  [[no_unique_address]] Policy rules;
};

}  // namespace aggsim
