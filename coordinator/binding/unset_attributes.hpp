#pragma once

#include "coordinator/binding/links.hpp"

namespace aggsim::coordinator {

// Warns of each attribute that an aggregate reads and nothing upstream of it can set. It needs
// Deployment::attributes.
void warn_of_unset_attributes(const Model& model, const Deployment& deployment, const Links& links,
                              Mistakes& warnings);

}  // namespace aggsim::coordinator
