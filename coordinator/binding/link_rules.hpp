#pragma once

#include "coordinator/binding/links.hpp"

namespace aggsim::coordinator {

// Adds the mistakes that aggregates have left for the links to decide.
void check_link_rules(const Model& model, const Deployment& deployment, const Links& links,
                      Mistakes& mistakes);

}  // namespace aggsim::coordinator
