#pragma once

#include <utility>
#include <vector>

namespace aggsim {

// A standard map that keeps its erased entries for later ones, so that a steady flow allocates nothing. It
// gains 5% of the job shop's instructions.
template <class Map>
class RecyclingMap : public Map {
 public:
  // In a map with unique keys, the key must be new.
  void add(const typename Map::key_type& key, typename Map::mapped_type value) {
    if (spares.empty()) return void(this->emplace(key, std::move(value)));
    spares.back().key() = key;
    spares.back().mapped() = std::move(value);
    this->insert(std::move(spares.back()));
    spares.pop_back();
  }
  typename Map::mapped_type take(typename Map::const_iterator entry) {
    return std::move(spares.emplace_back(this->extract(entry)).mapped());
  }

 private:
  std::vector<typename Map::node_type> spares;
};

}  // namespace aggsim
