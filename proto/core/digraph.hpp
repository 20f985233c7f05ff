#pragma once

#include <cstdint>
#include <vector>

namespace aggsim {

// For each vertex, the vertices that its edges lead to. Nothing here recurses, so any size will do.
using Digraph = std::vector<std::vector<std::uint32_t>>;

// The vertices in an order in which only edges that close a loop lead backwards. A loop begins where the rest
// of the graph enters it.
std::vector<std::uint32_t> flow_order(const Digraph& graph);

// For each vertex, a representative of its strongly connected component.
std::vector<std::uint32_t> strong_components(const Digraph& graph);

// For each vertex, whether a path of at least one edge leads to it from one of `starts`.
std::vector<bool> reached_from(const Digraph& graph, std::vector<std::uint32_t> starts);

Digraph reversed(const Digraph& graph);

// The vertices of a shortest loop through the first vertex that lies on one, from it on. Empty if there is
// none.
std::vector<std::uint32_t> find_loop(const Digraph& graph);

}  // namespace aggsim
