#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace aggsim {

// A tag for each of the items 0, 1, 2, ..., kept so that the least is known and any can be changed.
class TagHeap {
 public:
  void add(Tag tag) {
    const auto item = static_cast<std::uint32_t>(places.size());
    places.push_back(item);
    entries.emplace_back();
    put(rise(item, tag), tag, item);
  }

  Tag least() const { return entries.empty() ? Tag::never() : entries.front().tag; }
  std::uint32_t least_item() const { return entries.front().item; }
  Tag least_without(std::uint32_t item) const {
    if (entries.empty() || least_item() != item) return least();
    Tag result = Tag::never();
    for (std::size_t child = 1; child < 3 && child < entries.size(); ++child) {
      result = std::min(result, entries[child].tag);
    }
    return result;
  }
  Tag of(std::uint32_t item) const { return entries[places[item]].tag; }

  void set(std::uint32_t item, Tag tag) {
    const std::size_t place = places[item];
    put(tag < entries[place].tag ? rise(place, tag) : sink(place, tag), tag, item);
  }

  // Calls `visit(item)` for each item whose tag is the least.
  template <class Visit>
  void each_least(const Visit& visit, std::size_t place = 0) const {
    if (place >= entries.size() || entries[place].tag != least()) return;
    visit(entries[place].item);
    each_least(visit, 2 * place + 1);
    each_least(visit, 2 * place + 2);
  }

 private:
  struct Entry {
    Tag tag;
    std::uint32_t item;
  };

  void put(std::size_t place, Tag tag, std::uint32_t item) {
    entries[place].tag = tag;
    entries[place].item = item;
    places[item] = static_cast<std::uint32_t>(place);
  }
  void move(std::size_t from, std::size_t to) {
    entries[to] = entries[from];
    places[entries[from].item] = static_cast<std::uint32_t>(to);
  }
  // Each moves the hole to where the tag belongs, and gives that place.
  std::size_t rise(std::size_t hole, Tag tag) {
    for (; hole > 0 && tag < entries[(hole - 1) / 2].tag; hole = (hole - 1) / 2) move((hole - 1) / 2, hole);
    return hole;
  }
  std::size_t sink(std::size_t hole, Tag tag) {
    const std::size_t size = entries.size();
    for (std::size_t child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) child += entries[child + 1].tag < entries[child].tag ? 1 : 0;
      if (entries[child].tag >= tag) break;
      move(child, std::exchange(hole, child));
    }
    return hole;
  }

  std::vector<Entry> entries;
  std::vector<std::uint32_t> places;
};

}  // namespace aggsim
