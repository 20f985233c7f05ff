#pragma once

#include <memory>
#include <vector>

#include "aggregates/sdk/kernel/node.hpp"
#include "aggregates/sdk/kernel/node_queue.hpp"
#include "aggregates/sdk/kernel/prefetcher.hpp"
#include "proto/core/digraph.hpp"

namespace aggsim::kernel {

// Aggregates that must be served in strict tag order: a strongly connected component of the links.
struct Stage {
  std::vector<Node*> nodes;
  NodeQueue queue;                         // If there are several.
  std::unique_ptr<Prefetcher> prefetcher;  // Only for a stage that outgrows the processor's cache.
};

// A host's stages in topological order, so that no signal goes to an earlier one, and the next tag of each.
class Stages {
 public:
  // `links` has a vertex for each node. With `as_one`, all nodes form a single stage.
  void arrange(const std::vector<std::unique_ptr<Node>>& nodes, const Digraph& links, bool as_one);

  std::size_t size() const { return stages.size(); }
  Stage& operator[](std::size_t index) { return stages[index]; }

  Tag least() const { return tree[1]; }
  // The first stage with something to serve before `tag`. There must be one.
  std::size_t first_before(Tag tag) const {
    std::size_t place = 1;
    while (place < leaves) place = 2 * place + (tree[2 * place] < tag ? 0 : 1);
    return place - leaves;
  }
  Tag next_of(std::size_t index) const { return tree[leaves + index]; }
  void set_next(std::size_t index, Tag tag) {
    tree[leaves + index] = tag;
    for (std::size_t place = (leaves + index) / 2; place > 0; place /= 2) {
      tree[place] = std::min(tree[2 * place], tree[2 * place + 1]);
    }
  }

 private:
  std::vector<Stage> stages;
  // A tournament tree: the leaves are the stages' next tags, and each inner node is the minimum of its two
  // children. Unlike a heap it keeps the stages' order, which `first_before` needs.
  std::vector<Tag> tree;
  std::size_t leaves = 1;
};

}  // namespace aggsim::kernel
