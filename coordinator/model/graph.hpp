#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "coordinator/model/placement.hpp"

namespace aggsim::coordinator {

// What a caller adds to the picture of a model. All of it is plain text, which to_dot escapes.
struct GraphNotes {
  struct OnAggregate {
    std::string label;  // Lines below the name and type.
    std::string fill;   // A Graphviz colour, such as "#fde0c5"; empty for the default.
    std::string id;     // Of its element in a picture; empty for the default.
  };
  struct OnLink {
    std::string label;  // Lines below the ports and delay.
    double width = 1;   // In points.
    std::string id;
  };

  std::map<std::uint32_t, OnAggregate> aggregates;  // By index into Model::aggregates.
  std::map<std::size_t, OnLink> links;              // By index into Model::links.
};

// The model in Graphviz's DOT language. Each submodel is a cluster, and so is each of `hosts` that has
// several aggregates. Clusters cannot overlap, so a group that takes only part of a submodel is drawn in
// pieces.
std::string to_dot(const Model& model, const std::vector<HostPlan>& hosts, const GraphNotes& notes = {});

}  // namespace aggsim::coordinator
