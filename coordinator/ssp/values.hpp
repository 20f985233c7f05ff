#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/ssp/units.hpp"

namespace aggsim::coordinator::ssp {

enum class ValueType { real, integer, boolean, text, enumeration, binary, clock };

// That of an element such as <Float64>, in SSP or FMI.
std::optional<ValueType> type_named(std::string_view element);
// "a real", "an integer".
std::string describe(ValueType type);

// A parameter's value.
struct ParameterValue {
  ValueType type = ValueType::real;
  std::vector<std::string> items;  // In row-major order, as a model file spells them.
  std::vector<std::size_t> shape;  // Empty if it states no dimensions.
  UnitSpec unit;
  Place place;
};

// `list` is an attribute of numbers or booleans. Throws Error.
std::vector<std::string> read_items(ValueType type, const std::string& list);
ParameterValue read_parameter(const Node& parameter, const UnitTable& units);

// What a connection or an entry of a mapping does to a value.
struct Transformation {
  Transformation() = default;
  explicit Transformation(const Node& owner);

  // The unit is converted first, as the standard has it. Throws Error.
  ParameterValue apply(ParameterValue value, const UnitSpec& target) const;

  bool suppresses_units = false;
  std::string kind;  // The name of its element; empty for none.
  ValueType takes = ValueType::real;
  Conversion line;
  std::map<std::string, std::string> table;
};

}  // namespace aggsim::coordinator::ssp
