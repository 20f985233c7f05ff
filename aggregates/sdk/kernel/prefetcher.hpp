#pragma once

#include <array>

#include "aggregates/sdk/kernel/node_queue.hpp"

namespace aggsim::kernel {

// Fetches the state of a large stage's next nodes, and of those that they last sent to, while others are
// served. Each event adds one node to a pipeline, and follows one more pointer for each that is in it.
class Prefetcher {
 public:
  // It gains 5% of the time in a loop of 1,000 stations and 37% in one of 10,000, and loses 7% at 300.
  static constexpr std::size_t least_nodes = 1000;

  explicit Prefetcher(const Node& any) { coming.fill(&any); }

  // The work is in two halves, since a processor stalls on too many fetches at once.
  void before_serving(const NodeQueue& queue) const {
    const Node& receiver = *coming[1]->last_receiver;
    prefetch<Aggregate, aggregate_bytes>(receiver.aggregate.get());
    queue.prefetch_path(receiver, 2);
    for (int depth = 0; depth < 2; ++depth) coming[2 + depth]->last_receiver->prefetch(nullptr, depth);
  }
  void after_serving(const NodeQueue& queue, const Node& served) {
    coming = {&queue.first_near(served), coming[0], coming[1], coming[2]};
    prefetch<Node, Node::busy_bytes>(coming[0]);
    prefetch<Aggregate, aggregate_bytes>(coming[1]->aggregate.get());
    prefetch<Occurrence, event_bytes>(coming[1]->calendar.first());
    prefetch<Node, Node::busy_bytes>(coming[1]->last_receiver);
    queue.prefetch_path(*coming[1], 4);
    for (int depth = 0; depth < 2; ++depth) {
      if (const Occurrence* event = coming[2 + depth]->calendar.first())
        coming[2 + depth]->prefetch(event, depth);
    }
  }

 private:
  static constexpr std::size_t aggregate_bytes = 256;
  static constexpr std::size_t event_bytes = 128;

  std::array<const Node*, 4> coming;  // The latest to be added is first.
};

}  // namespace aggsim::kernel
