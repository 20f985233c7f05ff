#include "aggregates/fmu/bindings.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

namespace aggsim::fmu {
namespace {

// The place of the element that `indices` names, such as "2,1". They count from 1, as FMI's own names do.
std::size_t element_of(const Variable& array, const std::string& indices) {
  const auto no_element = [&] {
    return Error(fmt::format("{} is {} and has no element [{}]; indices count from 1", quote(array.name),
                             array.show_type(), indices));
  };
  if (std::cmp_not_equal(std::ranges::count(indices, ',') + 1, array.dimensions.size())) throw no_element();
  std::istringstream parts(indices);
  std::size_t place = 0;
  for (const Dimension& dimension : array.dimensions) {
    std::string part;
    std::getline(parts, part, ',');
    const std::string_view digits = trim(part);
    std::uint64_t index = 0;
    const char* end = std::from_chars(digits.begin(), digits.end(), index).ptr;
    if (end != digits.end() || index < 1 || index > dimension.size) throw no_element();
    place = place * dimension.size + index - 1;
  }
  return place;
}

Binding bind(const Setting& entry, const Description& description) {
  if (entry.kind != Setting::Kind::text) throw Error("it needs the name of one variable");
  if (!is_name(entry.key)) throw Error("a port's name is letters, digits and \"_\"; write port: variable");
  if (entry.key == stop_port) throw Error("every FMU has a port of that name; choose another");
  const std::string name(trim(entry.text));
  const std::size_t bracket = name.rfind('[');
  if (!description.by_name.contains(name) && name.ends_with(']') && bracket != std::string::npos &&
      description.by_name.contains(name.substr(0, bracket))) {
    const Variable& array = description.variable(name.substr(0, bracket));
    return {entry.key, &array, element_of(array, name.substr(bracket + 1, name.size() - bracket - 2))};
  }
  return {entry.key, &description.variable(name)};
}

// Two inputs for one value would overwrite each other.
class InputClaims {
 public:
  void claim(const Binding& binding) {
    if (!binding.is_input()) return;
    auto& others = claims[binding.variable->key()];
    const auto rival =
        binding.element && !others.contains(std::nullopt) ? others.find(binding.element) : others.begin();
    if (rival != others.end())
      throw Error("the input " + quote(rival->second) + " already sets that variable");
    others[binding.element] = binding.port;
  }

  bool claimed(const Variable& variable) const { return claims.contains(variable.key()); }

 private:
  std::map<VariableKey, std::map<std::optional<std::size_t>, std::string>> claims;
};

void make_real(const std::string& port, std::vector<Binding>& bindings, const Param<Names>& as_real) {
  const auto found = std::ranges::find(bindings, port, &Binding::port);
  if (found == bindings.end()) {
    std::vector<std::string> names;
    std::ranges::transform(bindings, std::back_inserter(names), &Binding::port);
    as_real.refuse("names " + quote(port) + ", which is no port here" + suggest(port, names));
  } else if (found->kind == Kind::text) {
    as_real.refuse("names " + quote(port) + ", which is a text; it is for integers and booleans");
  } else {
    found->kind = Kind::real;
  }
}

}  // namespace

bool has_own_port(const Variable& variable) {
  return (variable.causality == Causality::input || variable.causality == Causality::output) &&
         variable.unsupported == nullptr && !variable.is_alias && is_name(variable.name) &&
         variable.name != stop_port;
}

std::vector<Binding> bind_ports(const Description& description, const Param<Setting>& ports,
                                const Param<Names>& as_real) {
  std::vector<Binding> bindings;
  std::set<std::string> names;
  InputClaims inputs;
  if (ports.given() && ports().kind != Setting::Kind::map) {
    ports.refuse("must map ports to variables, like {speed: der(x)}");
  } else if (ports.given()) {
    for (const Setting& entry : ports().items) {
      try {
        const Binding binding = bind(entry, description);
        inputs.claim(binding);
        bindings.push_back(binding);
        names.insert(binding.port);
      } catch (const Error& error) {
        ports.refuse(entry, fmt::format("is wrong for {}: {}", quote(entry.key), error.what()));
      }
    }
  }
  for (const Variable& variable : description.variables) {
    if (!has_own_port(variable) || names.contains(variable.name)) continue;
    variable.check_size();
    if (!variable.takes_signals || !inputs.claimed(variable)) bindings.push_back({variable.name, &variable});
  }
  if (as_real.given()) {
    for (const std::string& port : as_real()) make_real(port, bindings, as_real);
  }
  return bindings;
}

}  // namespace aggsim::fmu
