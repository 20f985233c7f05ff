#pragma once

#include "coordinator/binding/links.hpp"

// Loops of links with no delay and of direct feed-through, in which a value depends on itself.
namespace aggsim::coordinator {

// For each aggregate, whether it lies on such a loop among the members of its solver.
std::vector<bool> in_solved_loops(const Deployment& deployment, const Links& links);

// Of the loops that no solver holds.
std::vector<std::string> warn_of_algebraic_loops(const Model& model, const Deployment& deployment,
                                                 const Links& links);

}  // namespace aggsim::coordinator
