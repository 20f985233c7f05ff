#pragma once

#include <aggsim/indexed_heap.hpp>
#include <aggsim/time.hpp>
#include <algorithm>
#include <cstdint>
#include <vector>

namespace aggsim {

// A priority queue with one tag for each of the items 0, 1, 2, ... Any item's tag can be changed.
class TagHeap {
 public:
  void add(Tag tag) {
    heap.policy().index_of.emplace_back();
    heap.push({tag, static_cast<std::uint32_t>(heap.size())});
  }
  void set(std::uint32_t item, Tag tag) { heap.replace(heap.policy().index_of[item], {tag, item}); }

  Tag of(std::uint32_t item) const { return heap[heap.policy().index_of[item]].tag; }
  Tag least() const { return heap.empty() ? Tag::never() : heap.top().tag; }
  std::uint32_t least_item() const { return heap.top().item; }
  Tag least_without(std::uint32_t item) const {
    if (heap.empty() || least_item() != item) return least();
    Tag result = Tag::never();
    for (std::size_t child = 1; child < 3 && child < heap.size(); ++child) {
      result = std::min(result, heap[child].tag);
    }
    return result;
  }

  // Calls `visit(item)` for each item whose tag is the least.
  template <class Visit>
  void each_least(const Visit& visit, std::size_t index = 0) const {
    if (index >= heap.size() || heap[index].tag != least()) return;
    visit(heap[index].item);
    each_least(visit, 2 * index + 1);
    each_least(visit, 2 * index + 2);
  }

 private:
  struct Entry {
    Tag tag;
    std::uint32_t item;
  };
  struct ByTag {
    static bool precedes(const Entry& a, const Entry& b) { return a.tag < b.tag; }
    void set_index(const Entry& entry, std::size_t index) {
      index_of[entry.item] = static_cast<std::uint32_t>(index);
    }

    std::vector<std::uint32_t> index_of;
  };

  IndexedHeap<Entry, ByTag> heap;
};

}  // namespace aggsim
