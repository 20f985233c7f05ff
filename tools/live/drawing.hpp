#pragma once

#include "coordinator/results/json_writer.hpp"
#include "tools/live/shown_run.hpp"

namespace aggsim::live {

// The part of the graph around one box, laid out once. The page fills in its boxes and arrows from each
// frame.
class Drawing {
 public:
  Drawing(const coordinator::Model& model, const report::FoldedGraph& graph,
          std::optional<std::size_t> centre);

  bool has_box(std::size_t box) const;
  // A <figure>, or the reason why there is none. Its elements have the ids "box0", "arrow0" and so on.
  const Html& figure() const { return picture; }
  // Adds the members "boxes" and "arrows". Those in `aggregates` and `links` are marked as chosen.
  void write_state(const ShownRun& run, const std::vector<std::uint32_t>& aggregates,
                   const std::vector<std::size_t>& links, coordinator::JsonWriter& json) const;

 private:
  std::string dot() const;
  std::string caption(const coordinator::Model& model, const report::FoldedGraph& graph) const;

  report::FoldedGraph::Part part;
  std::size_t arrows_left_out = 0;
  Html picture;
};

}  // namespace aggsim::live
