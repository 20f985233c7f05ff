#pragma once

#include "coordinator/run/links.hpp"

namespace aggsim::coordinator {

// Adds the mistakes that aggregates have left for the links to decide.
void check_link_rules(const Model& model, const Cast& cast, const Links& links, Mistakes& mistakes);

}  // namespace aggsim::coordinator
