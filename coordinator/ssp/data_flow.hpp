#pragma once

#include "coordinator/ssp/context.hpp"
#include "coordinator/ssp/system.hpp"

namespace aggsim::coordinator::ssp {

// Follows each connection from its first source. One that starts at an FMU's output becomes a link, and one
// that starts at a parameter or a constant becomes a starting value.
void resolve_data_flow(Element& root, Context& context);

}  // namespace aggsim::coordinator::ssp
