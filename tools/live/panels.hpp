#pragma once

#include "tools/live/shown_run.hpp"

// What the page says beside the graph.
namespace aggsim::live {

struct Panel {
  Html html;
  // What it is about, to be marked on the graph. The links are in rising order.
  std::vector<std::uint32_t> aggregates;
  std::vector<std::size_t> links;
};

// A failure, a deadlock and warnings.
Html alerts(const ShownRun& run);
// With nothing chosen. It may say why `unknown` chooses nothing.
Panel overview_panel(const ShownRun& run, std::string_view unknown);
Panel array_panel(const ShownRun& run, const report::FoldedGraph::Box& box);
// `command` repeats the run.
Panel aggregate_panel(const ShownRun& run, std::uint32_t aggregate, const std::string& command);
Panel entity_panel(const ShownRun& run, std::uint64_t id);

}  // namespace aggsim::live
