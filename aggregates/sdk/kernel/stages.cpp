#include "aggregates/sdk/kernel/stages.hpp"

#include <bit>

namespace aggsim::kernel {

void Stages::arrange(const std::vector<std::unique_ptr<Node>>& nodes, const Digraph& links, bool as_one) {
  constexpr std::uint32_t none = UINT32_MAX;
  const std::vector<std::uint32_t> loop_of =
      as_one ? std::vector<std::uint32_t>(nodes.size()) : strong_components(links);
  std::vector<std::uint32_t> stage_of_loop(nodes.size(), none);
  for (const std::uint32_t index : flow_order(links)) {
    Node& node = *nodes[index];
    if (node.served_by != &node) continue;
    std::uint32_t& stage = stage_of_loop[loop_of[index]];
    if (stage == none) {
      stage = static_cast<std::uint32_t>(stages.size());
      stages.emplace_back();
    }
    node.stage = stage;
    node.index_in_stage = static_cast<std::uint32_t>(stages[stage].nodes.size());
    stages[stage].nodes.push_back(&node);
  }
  leaves = std::bit_ceil(stages.size());
  tree.assign(2 * leaves, Tag::never());
  for (std::size_t index = 0; index < stages.size(); ++index) {
    set_next(index, Tag());
    Stage& stage = stages[index];
    if (stage.nodes.size() > 1) stage.queue.assign(stage.nodes);
    if (stage.nodes.size() >= Prefetcher::least_nodes)
      stage.prefetcher = std::make_unique<Prefetcher>(*stage.nodes.front());
  }
}

}  // namespace aggsim::kernel
