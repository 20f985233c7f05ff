#pragma once

#include <map>
#include <optional>
#include <string>

#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// What a link does between two ports' units, each of which is "UNIT" or "NAME = UNIT". It does nothing if
// either has none. Throws Error, with the remedy, for a unit that is unknown and for two that measure
// different things.
Conversion convert_units(const std::string& from, const std::string& to);

// "NAME" for either spelling.
std::string unit_name(const std::string& unit);

// A unit in terms of kg, m, s, A, K, mol, cd and rad.
struct BaseUnit {
  std::map<std::string, int> powers;
  Conversion conversion;  // To the product of those.
};
// Absent for a unit that is unknown, or no such product.
std::optional<BaseUnit> base_unit_of(const std::string& unit);

}  // namespace aggsim::coordinator
