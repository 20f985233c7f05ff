#pragma once

#include <string>

#include "coordinator/ssp/system.hpp"

namespace aggsim::coordinator::ssp {

// In seconds. An SSP file has no step of its own; docs/ssp.md states how this one is chosen.
double default_period(const SystemStructure& structure);

// "0.3 s", without the rounding error of a difference or a product.
std::string seconds_text(double seconds);

}  // namespace aggsim::coordinator::ssp
