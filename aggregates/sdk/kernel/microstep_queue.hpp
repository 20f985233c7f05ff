#pragma once

#include <span>
#include <utility>
#include <vector>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::kernel {

// The nodes of the running stage that a signal has woken for the very next microstep. That is the commonest
// case in a loop, and this list is cheaper than the stage's queue: it gains 11% of the instructions of
// emergency.
//
// Invariants: a node is listed at most once, and the list is empty between runs of a stage.
class MicrostepQueue {
 public:
  void reserve(std::size_t nodes) {
    storage.resize(2 * nodes);
    filling = storage.data();
    taken = filling + nodes;
  }

  bool empty() const { return count == 0; }
  void add(Node& node) {
    if (std::exchange(node.queued_in_round, round) != round) filling[count++] = &node;
  }
  // Empties the list. The result is valid until the next call, and nodes may be added meanwhile.
  std::span<Node*> take() {
    ++round;
    std::swap(filling, taken);
    return {taken, std::exchange(count, 0)};
  }
  void clear() { count = 0; }

 private:
  std::vector<Node*> storage;  // A double buffer. Each half can hold every node.
  Node** filling = nullptr;
  Node** taken = nullptr;
  std::size_t count = 0;
  std::uint64_t round = 1;
};

}  // namespace aggsim::kernel
