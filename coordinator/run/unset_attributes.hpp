#pragma once

#include "coordinator/run/links.hpp"

namespace aggsim::coordinator {

// Warns of each attribute that an aggregate reads and nothing upstream of it can set. It needs
// Cast::attributes.
void warn_of_unset_attributes(const Model& model, const Cast& cast, const Links& links, Mistakes& warnings);

}  // namespace aggsim::coordinator
