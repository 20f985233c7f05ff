#pragma once

#include <aggsim/prefetch.hpp>
#include <bit>
#include <vector>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::kernel {

// The nodes of a stage by their next tags, as a tournament tree. Unlike a heap's, the entries that a change
// touches are known beforehand, so they are fetched together. It gains 6% of the time in a loop of 300 or
// 1,000 stations.
class NodeQueue {
 public:
  // All start at (0, 0).
  void assign(const std::vector<Node*>& nodes) {
    leaves = std::bit_ceil(nodes.size());
    tree.assign(2 * leaves, {Tag::never(), nodes.front()});
    for (Node* node : nodes) tree[leaves + node->index_in_stage] = {Tag(), node};
    for (std::size_t place = leaves - 1; place > 0; --place) tree[place] = tree[2 * place];
  }

  Tag least() const { return tree[1].tag; }
  Node& first() const { return *tree[1].node; }
  void set(Node& node, Tag tag) {
    Entry best{tag, &node};
    for (std::size_t place = leaves + node.index_in_stage; place > 0; place /= 2) {
      tree[place].tag = best.tag;
      tree[place].node = best.node;
      const Entry& other = tree[place ^ 1];
      // With a mask, since the processor cannot predict which is earlier.
      const std::uint64_t mask = -std::uint64_t{other.tag <= best.tag};
      best.tag = pick(mask, other.tag, best.tag);
      best.node = std::bit_cast<Node*>(
          pick(mask, std::bit_cast<std::uint64_t>(other.node), std::bit_cast<std::uint64_t>(best.node)));
    }
  }
  // For a tag that is no later than the one that it has.
  void lower(Node& node, Tag tag) {
    for (std::size_t place = leaves + node.index_in_stage; place > 0 && tag < tree[place].tag; place /= 2) {
      tree[place].tag = tag;
      tree[place].node = &node;
    }
  }

  // The tree has 32 parts. The first of the one that `node` is in will be served in 16 to 32 events or so.
  const Node& first_near(const Node& node) const {
    return *tree[(leaves + node.index_in_stage) >> (std::countr_zero(leaves) - 5)].node;
  }
  // The lowest levels. The others stay in the cache.
  void prefetch_path(const Node& node, int levels) const {
    for (int level = 0; level < levels; ++level) prefetch(&tree[(leaves + node.index_in_stage) >> level]);
  }

 private:
  struct alignas(32) Entry {
    Tag tag;
    Node* node;
  };

  static std::uint64_t pick(std::uint64_t mask, std::uint64_t set, std::uint64_t clear) {
    return clear ^ ((clear ^ set) & mask);
  }
  static Tag pick(std::uint64_t mask, Tag set, Tag clear) {
    const auto half = [&](int shift) {
      const auto of = [&](Tag tag) {
        return static_cast<std::uint64_t>(std::bit_cast<__uint128_t>(tag) >> shift);
      };
      return __uint128_t{pick(mask, of(set), of(clear))} << shift;
    };
    return std::bit_cast<Tag>(half(64) | half(0));
  }

  std::vector<Entry> tree;
  std::size_t leaves = 0;
};

}  // namespace aggsim::kernel
