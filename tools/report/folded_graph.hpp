#pragma once

#include <string>
#include <vector>

#include "coordinator/model/model.hpp"

namespace aggsim::report {

// A model's graph, reduced to a size that can be drawn. In a large one, the members of an array are one box.
class FoldedGraph {
 public:
  struct Box {
    std::string name;                    // "desk", or "cell[*].work".
    std::vector<std::uint32_t> members;  // Indices into Model::aggregates.
  };
  struct Arrow {
    coordinator::LinkSpec link;      // Between the boxes of its part.
    std::vector<std::size_t> links;  // Indices into Model::links.
  };
  // Some of the boxes, and all arrows between them.
  struct Part {
    std::vector<std::size_t> boxes;
    std::vector<Arrow> arrows;
    coordinator::Model model;  // For to_dot. It has an aggregate for each box, and no links yet.
  };

  // The model must outlive it.
  explicit FoldedGraph(const coordinator::Model& of_model);

  // In order of name.
  const std::vector<Box>& boxes() const { return all_boxes; }
  std::size_t box_of(std::uint32_t aggregate) const { return places[aggregate]; }
  // Of that aggregate, or with that name.
  std::optional<std::size_t> box_named(const std::string& name) const;
  // The `first` boxes, and then whatever is nearest to them along the links.
  Part part_around(const std::vector<std::size_t>& first, std::size_t most_boxes) const;

 private:
  std::vector<std::size_t> nearest(const std::vector<std::size_t>& first, std::size_t most_boxes) const;
  std::vector<Arrow> arrows_between(const std::vector<std::size_t>& drawn) const;

  const coordinator::Model& model;
  bool folds;
  std::vector<Box> all_boxes;
  std::vector<std::size_t> places;
};

}  // namespace aggsim::report
