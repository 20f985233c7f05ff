#pragma once

#include "coordinator/ssp/context.hpp"
#include "coordinator/ssp/system.hpp"

namespace aggsim::coordinator::ssp {

// Reads an .ssp or .ssd file and all that it names. Throws Error for a mistake that leaves nothing to go on
// with, and adds the others to the context.
void read_structure(const std::string& path, SystemStructure& structure, Context& context);

}  // namespace aggsim::coordinator::ssp
