#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "aggregates/fmu/fmi.hpp"

namespace aggsim::fmu {

// How the C interface passes a variable.
enum class Storage {
  float32,
  float64,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  boolean,
  string
};

// What a model sees of it.
enum class Kind { real, integer, boolean, text };

enum class Causality { input, output, parameter, structural_parameter, other };

// A real; an integer, or a boolean as 0 or 1; a text.
using Scalar = std::variant<double, std::int64_t, std::string>;
// A variable's elements, row by row. One that is no array has one.
using Values = std::vector<Scalar>;

// The items of an enumeration, by name.
using Items = std::map<std::string, std::int64_t>;

struct Dimension {
  std::uint64_t size = 0;
  std::optional<Reference> source;  // The variable that gives the size, if it is not fixed.
};

// Equal for a variable and its aliases.
using VariableKey = std::pair<Storage, Reference>;

// One variable of a model description.
struct Variable {
  Kind kind() const;
  VariableKey key() const { return {storage, reference}; }
  bool is_array() const { return !dimensions.empty(); }
  // The number of its elements, once `check_size` has passed.
  std::size_t count() const;
  // Throws Error for an array that passes the limit.
  void check_size() const;
  // Its unit without the definition.
  std::string unit_name() const { return unit.substr(0, unit.find(" = ")); }
  // "real", "integer[2,3]".
  std::string show_type() const;
  // A number as a value of this variable, which is no text. Throws Error if it cannot be one.
  Scalar from_number(double number) const;
  Scalar from_integer(std::int64_t number) const;

  std::string name;
  std::string about;
  std::string unit;   // As a port declares it: "rpm", or "rpm = 0.1047 rad.s-1" if the FMU defines it.
  std::string start;  // As written.
  Reference reference = 0;
  Storage storage = Storage::float64;
  Causality causality = Causality::other;
  std::vector<Dimension> dimensions;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  double nominal = 1;
  std::shared_ptr<const Items> items;  // Of an enumeration.
  bool takes_start = false;
  bool takes_signals = false;         // It can be set between steps.
  bool continuous = false;            // A change is no event.
  bool is_fixed = false;              // It never changes after initialisation.
  bool is_intermediate = false;       // Of an input: it can be set within a step.
  bool is_alias = false;              // A further name for the variable before it.
  const char* unsupported = nullptr;  // If it cannot be used, what it is: "a clock".
};

}  // namespace aggsim::fmu
