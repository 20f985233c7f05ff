#include "coordinator/ssp/units.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>

#include "coordinator/binding/units.hpp"

namespace aggsim::coordinator::ssp {

std::string UnitSpec::spelling() const {
  if (name.empty()) return "";
  // A product has no offset, so this makes a difference of temperatures.
  if (scaled.empty()) return relative ? fmt::format("{0} = ({0}).(1)", name) : name;
  if (relative || origin == 0) return name + " = " + scaled;
  return fmt::format("{} = ({}) @ {}", name, scaled, origin);
}

UnitTable::UnitTable(const Node& list, const UnitTable* outer_table) : outer(outer_table) {
  for (const Node& definition : list.children("Unit")) {
    const Node base = definition.child("BaseUnit");
    if (!base) continue;
    const double factor = base.number("factor").value_or(1);
    UnitSpec unit{definition.text("name"), fmt::to_string(factor),
                  base.number("offset").value_or(0) / factor};
    for (const char* symbol : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"}) {
      const double power = base.number(symbol).value_or(0);
      if (power != 0) unit.scaled += fmt::format(" {}^{}", symbol, power);
    }
    units[unit.name] = unit;
  }
}

UnitSpec UnitTable::find(const std::string& name) const {
  if (const auto found = units.find(name); found != units.end()) return found->second;
  return outer != nullptr ? outer->find(name) : UnitSpec{std::string(trim(name))};
}

Conversion conversion_between(const UnitSpec& from, const UnitSpec& to) {
  try {
    return convert_units(from.spelling(), to.spelling());
  } catch (const Error& error) {
    // Its remedy is for a model file.
    const std::string_view text = error.what();
    throw Error(fmt::format("{}; define both units under <Units>, or set suppressUnitConversion",
                            text.substr(0, text.find("; "))));
  }
}

}  // namespace aggsim::coordinator::ssp
