#pragma once

#include <map>
#include <string>

#include "coordinator/ssp/xml.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator::ssp {

// A unit, as SSP and FMI both define one: its base units' value is factor * value + offset.
struct UnitSpec {
  std::string name;       // Empty for no unit.
  std::string scaled;     // The factor and the base units, as udunits spells them. Empty if not defined.
  double origin = 0;      // offset / factor.
  bool relative = false;  // It measures a difference, so no offset applies.

  explicit operator bool() const { return !name.empty(); }
  bool operator==(const UnitSpec&) const = default;
  // As the parameter `units` takes it.
  std::string spelling() const;
};

// The definitions of one file.
class UnitTable {
 public:
  UnitTable() = default;
  // `list` is <Units> or <UnitDefinitions>, and may be absent. What it lacks is sought in `outer_table`.
  explicit UnitTable(const Node& list, const UnitTable* outer_table = nullptr);

  std::size_t size() const { return units.size(); }
  // One that is not defined is known by its name alone.
  UnitSpec find(const std::string& name) const;

 private:
  std::map<std::string, UnitSpec> units;
  const UnitTable* outer = nullptr;
};

// It changes nothing if either has no unit. Throws Error.
Conversion conversion_between(const UnitSpec& from, const UnitSpec& to);

}  // namespace aggsim::coordinator::ssp
