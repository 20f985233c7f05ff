#include "aggregates/fmu/start_values.hpp"

#include <fmt/format.h>

#include <aggsim/expression.hpp>
#include <aggsim/time_units.hpp>
#include <charconv>

namespace aggsim::fmu {
namespace {

// A duration becomes a number of the variable's own unit, whatever the clock's is.
double number_for(const Variable& variable, const Setting& setting) {
  const std::optional<Duration> own = unit_named(variable.unit_name());
  return parse_number(setting.formula(), own ? Unit(*own) : Unit());
}

std::int64_t item_of(const Items& items, std::string_view text) {
  std::vector<std::string> names;
  for (const auto& [name, value] : items) {
    if (name == text || std::to_string(value) == text) return value;
    names.push_back(name);
  }
  throw Error("it has no item " + quote(text) + suggest(text, names));
}

void check_bounds(const Variable& variable, double number) {
  if (number < variable.min) throw Error(fmt::format("it must be at least {}, not {}", variable.min, number));
  if (number > variable.max) throw Error(fmt::format("it must be at most {}, not {}", variable.max, number));
}

Scalar scalar_of(const Variable& variable, const Setting& setting) {
  if (variable.kind() == Kind::text) return setting.text;
  if (variable.kind() == Kind::boolean) return std::int64_t{parse_truth(setting.text)};
  const std::string_view text = trim(setting.text);
  if (variable.items) return variable.from_integer(item_of(*variable.items, text));
  const double number = number_for(variable, setting);
  check_bounds(variable, number);
  // A long integer, such as a seed, would lose digits as a double.
  std::int64_t whole = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), whole);
  const bool exact = variable.kind() == Kind::integer && fault == std::errc() && end == text.end();
  return exact ? variable.from_integer(whole) : variable.from_number(number);
}

void flatten(const Variable& variable, const Setting& setting, Values& values) {
  if (setting.kind == Setting::Kind::map)
    throw Error("it takes no map; write a name in full, as in {a.b: 1}");
  if (setting.kind == Setting::Kind::text) return values.push_back(scalar_of(variable, setting));
  if (!variable.is_array()) throw Error("it takes one value, not a list");
  for (const Setting& item : setting.items) flatten(variable, item, values);
}

// Lists of lists must have the array's own shape, so that a matrix cannot be transposed in silence.
bool has_shape(const Setting& setting, std::span<const Dimension> dimensions) {
  if (dimensions.empty()) return setting.kind == Setting::Kind::text;
  return setting.items.size() == dimensions.front().size &&
         std::ranges::all_of(setting.items,
                             [&](const Setting& row) { return has_shape(row, dimensions.subspan(1)); });
}

Values values_of(const Variable& variable, const Setting& setting) {
  if (!variable.takes_start)
    throw Error("the FMU computes or fixes it; \"aggsim describe\" lists what can be set");
  Values values;
  flatten(variable, setting, values);
  if (setting.kind == Setting::Kind::text) {
    values.resize(variable.count(), Scalar(values.front()));
    return values;
  }
  const bool flat = std::ranges::count(setting.items, Setting::Kind::list, &Setting::kind) == 0;
  if (flat ? values.size() == variable.count() : has_shape(setting, variable.dimensions)) return values;
  throw Error(fmt::format("it is {}; give one value for all, a list of {}, or a list for each row",
                          variable.show_type(), variable.count()));
}

bool is_structural(const Setting& entry, const Description& description) {
  const auto found = description.by_name.find(entry.key);
  return found != description.by_name.end() &&
         description.variables[found->second].causality == Causality::structural_parameter;
}

}  // namespace

bool parse_truth(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw Error("it takes true or false, not " + quote(text));
}

std::vector<Assignment> read_start_values(const Param<Setting>& start, Description& description) {
  std::vector<Assignment> assignments;
  if (!start.given()) return assignments;
  if (start().kind != Setting::Kind::map) {
    start.refuse("must map variables to values, like {mass: 2.5}");
    return assignments;
  }
  for (const bool structural : {true, false}) {
    for (const Setting& entry : start().items) {
      if (is_structural(entry, description) != structural) continue;
      try {
        const Variable& variable = description.variable(entry.key);
        const Values& values =
            assignments.emplace_back(Assignment{&variable, values_of(variable, entry)}).values;
        if (structural && variable.storage == Storage::uint64 && !variable.is_array()) {
          description.resize(variable.reference, std::get<std::int64_t>(values.front()));
        }
      } catch (const Error& error) {
        start.refuse(entry, fmt::format("is wrong for {}: {}", quote(entry.key), error.what()));
      }
    }
  }
  return assignments;
}

}  // namespace aggsim::fmu
