#pragma once

#include <string>

#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// What a link does between two ports' units, each of which is "UNIT" or "NAME = UNIT". It does nothing if
// either has none. Throws Error, with the remedy, for a unit that is unknown and for two that measure
// different things.
Conversion convert_units(const std::string& from, const std::string& to);

}  // namespace aggsim::coordinator
