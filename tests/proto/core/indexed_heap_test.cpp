#include <aggsim/indexed_heap.hpp>
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <random>

namespace {

struct Keyed {
  unsigned key;
  unsigned id;
};

struct ByKey {
  static bool precedes(const Keyed& a, const Keyed& b) { return a.key < b.key; }
  void set_index(const Keyed& entry, std::size_t index) { index_of[entry.id] = index; }

  std::map<unsigned, std::size_t> index_of;
};

}  // namespace

TEST_CASE("an indexed heap has the least on top, whichever entries are replaced or erased", "[heap]") {
  aggsim::IndexedHeap<Keyed, ByKey> heap;
  std::map<unsigned, unsigned> key_of;
  std::mt19937 random(1);
  for (int step = 0; step < 5000; ++step) {
    const Keyed entry{static_cast<unsigned>(random() % 30), static_cast<unsigned>(random() % 50)};
    if (!key_of.contains(entry.id)) {
      heap.push(entry);
      key_of[entry.id] = entry.key;
    } else if (const std::size_t index = heap.policy().index_of[entry.id]; random() % 2 == 0) {
      heap.replace(index, entry);
      key_of[entry.id] = entry.key;
    } else {
      REQUIRE(heap[index].id == entry.id);
      heap.erase(index);
      key_of.erase(entry.id);
    }
    REQUIRE(heap.size() == key_of.size());
    if (heap.empty()) continue;
    const auto least = std::ranges::min_element(key_of, {}, [](const auto& one) { return one.second; });
    REQUIRE(heap.top().key == least->second);
  }
}
