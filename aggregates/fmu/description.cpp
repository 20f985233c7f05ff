#include "aggregates/fmu/description.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/time_units.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <pugixml.hpp>
#include <sstream>

namespace aggsim::fmu {
namespace {

using Element = pugi::xml_node;
using Attribute = pugi::xml_attribute;

constexpr const char* file_name = "modelDescription.xml";

[[noreturn]] void faulty(std::string_view cause) {
  throw Error(fmt::format("has a faulty {}: {}; export it again", file_name, cause));
}

template <class Number>
Number number_in(std::string_view text, std::string_view label) {
  std::string_view digits = trim(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(digits.begin(), digits.end(), number);
  // Tools round the largest double up when they write it as a bound.
  if (std::is_floating_point_v<Number> && fault == std::errc::result_out_of_range) {
    return static_cast<Number>(std::strtod(std::string(digits).c_str(), nullptr));
  }
  if (fault != std::errc() || end != digits.end()) faulty(fmt::format("{} cannot be {}", label, quote(text)));
  return number;
}

template <class Number>
Number required(Element element, const char* name) {
  return number_in<Number>(element.attribute(name).value(), fmt::format("{} of <{}>", name, element.name()));
}

std::optional<double> real_in(Attribute attribute) {
  if (!attribute) return std::nullopt;
  return number_in<double>(attribute.value(), attribute.name());
}

// In the words of udunits. The standard has: base = factor * value + offset.
std::string define_unit(Element base, bool relative) {
  const double factor = real_in(base.attribute("factor")).value_or(1);
  const double offset = relative ? 0 : real_in(base.attribute("offset")).value_or(0);
  std::string text = fmt::format("{}", factor);
  for (const char* symbol : {"kg", "m", "s", "A", "K", "mol", "cd", "rad"}) {
    const int power = base.attribute(symbol).as_int();
    if (power != 0) text += fmt::format(" {}^{}", symbol, power);
  }
  return offset == 0 ? text : fmt::format("({}) @ {}", text, offset / factor);
}

std::optional<Storage> storage_of(std::string_view type, int version) {
  using enum Storage;
  static const std::map<std::string_view, Storage> known{
      {"Real", float64}, {"Integer", int32}, {"Float32", float32}, {"Float64", float64}, {"Int8", int8},
      {"UInt8", uint8},  {"Int16", int16},   {"UInt16", uint16},   {"Int32", int32},     {"UInt32", uint32},
      {"Int64", int64},  {"UInt64", uint64}, {"Boolean", boolean}, {"String", string}};
  if (type == "Enumeration") return version == 2 ? int32 : int64;
  const auto found = known.find(type);
  return found != known.end() ? std::optional(found->second) : std::nullopt;
}

Causality causality_of(std::string_view word) {
  if (word == "input") return Causality::input;
  if (word == "output") return Causality::output;
  if (word == "parameter") return Causality::parameter;
  return word == "structuralParameter" ? Causality::structural_parameter : Causality::other;
}

// FMI 2 puts what belongs to a type in an element of its own, and FMI 3 does not.
class VariableReader {
 public:
  VariableReader(Element root, Description& target) : description(target) {
    for (const Element unit : root.child("UnitDefinitions").children("Unit")) {
      if (const Element base = unit.child("BaseUnit")) base_units[unit.attribute("name").value()] = base;
    }
    for (const Element type : root.child("TypeDefinitions").children()) add_type(type);
  }

  void add(Element element) {
    Variable variable = read(element);
    keep(variable);
    variable.is_alias = true;
    for (const Element alias : element.children("Alias")) {
      variable.name = as_utf8(alias.attribute("name").value());
      variable.about = alias.attribute("description").value();
      keep(variable);
    }
  }

  void size_arrays() {
    std::unordered_map<Reference, const Variable*> by_reference;
    for (const Variable& variable : description.variables) by_reference[variable.reference] = &variable;
    for (Variable& variable : description.variables) {
      for (Dimension& dimension : variable.dimensions) {
        if (!dimension.source) continue;
        const Variable* source = by_reference[*dimension.source];
        dimension.size = number_in<std::uint64_t>(source != nullptr ? source->start : "",
                                                  "the size of " + quote(variable.name));
      }
    }
  }

 private:
  struct Type {
    Element element;
    std::shared_ptr<const Items> items;
  };

  Element typed_part(Element element) const {
    if (description.version == 3) return element;
    return element.find_child([](Element child) { return storage_of(child.name(), 2).has_value(); });
  }

  void add_type(Element element) {
    const Element typed = typed_part(element);
    Items items;
    for (const Element item : typed.children("Item")) {
      items[item.attribute("name").value()] = required<std::int64_t>(item, "value");
    }
    types[element.attribute("name").value()] = {
        typed, items.empty() ? nullptr : std::make_shared<const Items>(std::move(items))};
  }

  Variable read(Element element) {
    const Element typed = typed_part(element);
    const Type& declared = types[typed.attribute("declaredType").value()];
    const auto inherited = [&](const char* name) {
      return typed.attribute(name) ? typed.attribute(name) : declared.element.attribute(name);
    };
    Variable variable{as_utf8(element.attribute("name").value()), element.attribute("description").value()};
    variable.reference = required<Reference>(element, "valueReference");
    variable.unit = unit_of(inherited("unit").value(), inherited("relativeQuantity").as_bool());
    variable.min = real_in(inherited("min")).value_or(variable.min);
    variable.max = real_in(inherited("max")).value_or(variable.max);
    const double nominal = std::fabs(real_in(inherited("nominal")).value_or(1));
    if (std::isnormal(nominal)) variable.nominal = nominal;
    variable.items = declared.items;
    read_type(element, typed, variable);
    read_use(element, typed, variable);
    if (std::string_view(element.attribute("causality").value()) == "independent")
      description.time_unit = time_unit_of(inherited("unit").value());
    if (std::string_view(typed.name()) == "Clock") add_clock(variable, inherited);
    return variable;
  }

  TimeUnit time_unit_of(const std::string& name) const {
    if (name.empty()) return {};
    if (const std::optional<Duration> known = unit_named(lower(name))) return {name, known->seconds()};
    const auto base = base_units.find(name);
    const double factor =
        base != base_units.end() ? real_in(base->second.attribute("factor")).value_or(1) : 0;
    if (factor > 0 && std::isfinite(factor) &&
        define_unit(base->second, true) == fmt::format("{} s^1", factor))
      return {name, factor};
    return {name, 1, false};
  }

  template <class AttributeOf>
  void add_clock(const Variable& variable, const AttributeOf& attribute) {
    static constexpr std::array<std::string_view, 5> kinds{"constant", "fixed", "tunable", "changing",
                                                           "countdown"};
    description.has_clocks = true;
    if (variable.causality != Causality::input) return;
    const auto* kind = std::ranges::find(kinds, trim(attribute("intervalVariability").value()));
    description.input_clocks.push_back(
        {variable.name, variable.reference, static_cast<InputClock::Kind>(kind - kinds.begin()),
         real_in(attribute("intervalDecimal")), real_in(attribute("shiftDecimal"))});
  }

  void read_type(Element element, Element typed, Variable& variable) const {
    const std::string_view type = typed.name();
    if (const std::optional<Storage> storage = storage_of(type, description.version)) {
      variable.storage = *storage;
    } else {
      variable.unsupported = type == "Clock" ? "a clock" : (type == "Binary" ? "binary" : "of unknown type");
    }
    if (!trim(element.attribute("clocks").value()).empty()) variable.unsupported = "clocked";
    if (description.version == 2) return;
    for (const Element dimension : element.children("Dimension")) {
      variable.dimensions.push_back(dimension.attribute("start")
                                        ? Dimension{required<std::uint64_t>(dimension, "start")}
                                        : Dimension{0, required<Reference>(dimension, "valueReference")});
    }
  }

  static void read_use(Element element, Element typed, Variable& variable) {
    const std::string_view variability = element.attribute("variability").value();
    const Attribute start =
        typed.attribute("start") ? typed.attribute("start") : typed.child("Start").attribute("value");
    variable.start = start.value();
    variable.causality = causality_of(element.attribute("causality").value());
    const bool is_input = variable.causality == Causality::input;
    const bool is_parameter = variable.causality == Causality::parameter;
    variable.takes_start = variability != "constant" && (!start.empty() || is_input || is_parameter);
    const bool names_parameter = lower(element.attribute("causality").value()).ends_with("parameter");
    variable.continuous = variable.kind() == Kind::real &&
                          (variability.empty() ? !names_parameter : variability == "continuous");
    variable.is_fixed =
        variability == "constant" || variability == "fixed" || (variability.empty() && names_parameter);
    variable.is_intermediate = is_input && element.attribute("intermediateUpdate").as_bool();
    variable.takes_signals = is_input || (is_parameter && variability == "tunable");
  }

  std::string unit_of(const std::string& name, bool relative) const {
    if (name.empty()) return "";
    const auto base = base_units.find(name);
    if (base != base_units.end()) return name + " = " + define_unit(base->second, relative);
    // A product has no offset, so this makes a difference of temperatures.
    return relative ? fmt::format("{0} = ({0}).(1)", name) : name;
  }

  void keep(const Variable& variable) {
    if (!description.by_name.emplace(variable.name, description.variables.size()).second) {
      faulty("two variables are named " + quote(variable.name));
    }
    description.variables.push_back(variable);
  }

  Description& description;
  std::unordered_map<std::string, Element> base_units;
  std::unordered_map<std::string, Type> types;
};

std::string read_text(const Archive& archive) {
  if (archive.files().contains(file_name)) return archive.read(file_name);
  for (const auto& [name, entry] : archive.files()) {
    if (name.ends_with(std::string("/") + file_name)) {
      throw Error(fmt::format("has {} where {} is needed; zip what is in the folder, not the folder itself",
                              quote(name), file_name));
    }
  }
  throw Error(fmt::format("is no FMU: it has no {}", file_name));
}

int version_of(Element root) {
  const std::string_view version = trim(root.attribute("fmiVersion").value());
  if (version.starts_with("2.")) return 2;
  if (version.starts_with("3.")) return 3;
  if (version.empty()) faulty("it has no <fmiModelDescription> with an fmiVersion");
  throw Error("is of FMI version " + quote(version) + "; export it for FMI 2.0 or 3.0");
}

void read_interface(Element root, std::optional<Interface> wanted, Description& description) {
  const Element cosimulation = root.child("CoSimulation");
  const Element exchange = root.child("ModelExchange");
  if (!cosimulation && !exchange) {
    if (!root.child("ScheduledExecution")) faulty("it has no <CoSimulation> or <ModelExchange>");
    throw Error("is for scheduled execution only; export it for co-simulation or model exchange");
  }
  description.has_both_interfaces = cosimulation && exchange;
  description.interface = wanted.value_or(cosimulation ? Interface::cosimulation : Interface::exchange);
  const bool is_exchange = description.interface == Interface::exchange;
  const Element interface = is_exchange ? exchange : cosimulation;
  if (!interface)
    throw Error(fmt::format("is for {} only; remove \"interface\"",
                            is_exchange ? "co-simulation" : "model exchange"));
  description.identifier = interface.attribute("modelIdentifier").value();
  description.once_per_process = interface.attribute("canBeInstantiatedOnlyOncePerProcess").as_bool();
  description.needs_tool = interface.attribute("needsExecutionTool").as_bool();
  description.variable_step =
      is_exchange || interface.attribute("canHandleVariableCommunicationStepSize").as_bool();
  description.restores =
      interface.attribute(description.version == 2 ? "canGetAndSetFMUstate" : "canGetAndSetFMUState")
          .as_bool();
  description.takes_slopes =
      description.version == 2 && interface.attribute("canInterpolateInputs").as_bool();
  description.asks_for_intermediate_inputs = interface.attribute("providesIntermediateUpdate").as_bool();
  description.returns_early = interface.attribute("mightReturnEarlyFromDoStep").as_bool();
  description.has_event_mode = interface.attribute("hasEventMode").as_bool();
  const std::optional<double> internal = real_in(interface.attribute("fixedInternalStepSize"));
  if (internal > 0.0 && std::isfinite(*internal)) description.internal_step = internal;
}

// FMI 2 names a variable by its place in the list, from 1, and FMI 3 by its value reference.
void read_structure(Element root, Description& description) {
  constexpr std::size_t most_states = 10'000'000;
  const bool by_place = description.version == 2;
  std::unordered_map<Reference, VariableKey> keys;
  for (const Variable& variable : description.variables)
    keys.emplace(by_place ? keys.size() + 1 : variable.reference, variable.key());
  const auto keys_in = [&](Attribute list) {
    std::vector<VariableKey> found;
    std::istringstream words(list.value());
    for (Reference number = 0; words >> number;) {
      if (keys.contains(number)) found.push_back(keys[number]);
    }
    return found;
  };
  const auto add = [&](Element unknown, Dependencies& dependencies) {
    const Attribute list = unknown.attribute("dependencies");
    for (const VariableKey& key : keys_in(unknown.attribute(by_place ? "index" : "valueReference")))
      dependencies.emplace(key, list ? std::optional(keys_in(list)) : std::nullopt);
  };
  // A state follows no input at once, though some tools list no dependencies for it.
  for (const Element element : root.child("ModelVariables").children()) {
    const Element typed = by_place ? element.child("Real") : element;
    for (const VariableKey& key : keys_in(typed.attribute("derivative")))
      description.dependencies[key].emplace();
  }
  for (const Element part : root.child("ModelStructure").children()) {
    const std::string_view name = part.name();
    if (name == "EventIndicator" || name == "ClockedState") continue;
    Dependencies& target =
        name.starts_with("InitialUnknown") ? description.initial_dependencies : description.dependencies;
    if (!by_place) add(part, target);
    for (const Element unknown : part.children("Unknown")) {
      add(unknown, target);
      description.states += name == "Derivatives" ? 1 : 0;
    }
  }
  description.indicators = root.attribute("numberOfEventIndicators").as_ullong();
  if (description.indicators > most_states)
    faulty(fmt::format("it has more than {} event indicators", most_states));
}

}  // namespace

const Variable& Description::variable(const std::string& name) const {
  const auto found = by_name.find(name);
  if (found == by_name.end()) {
    std::vector<std::string> names;
    std::ranges::transform(variables, std::back_inserter(names), &Variable::name);
    throw Error("the FMU has no variable " + quote(name) + suggest(name, names));
  }
  const Variable& named = variables[found->second];
  if (named.unsupported != nullptr) {
    throw Error(fmt::format("{} is {}, and such variables cannot be used", quote(name), named.unsupported));
  }
  named.check_size();
  return named;
}

void Description::resize(Reference source, std::uint64_t size) {
  for (Variable& one : variables) {
    for (Dimension& dimension : one.dimensions) {
      if (dimension.source == source) dimension.size = size;
    }
  }
}

Description read_description(const Archive& archive, std::optional<Interface> wanted) {
  const std::string text = read_text(archive);
  pugi::xml_document document;
  if (const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    const auto line = std::ranges::count(std::string_view(text).substr(0, parsed.offset), '\n') + 1;
    faulty(fmt::format("line {}: {}", line, lower(parsed.description())));
  }
  const Element root = document.child("fmiModelDescription");
  Description description{version_of(root), root.attribute("modelName").value(),
                          root.attribute("description").value()};
  description.token = root.attribute(description.version == 2 ? "guid" : "instantiationToken").value();
  read_interface(root, wanted, description);
  const Element experiment = root.child("DefaultExperiment");
  description.suggested_step = real_in(experiment.attribute("stepSize"));
  description.start_time = real_in(experiment.attribute("startTime")).value_or(0);
  if (!std::isfinite(description.start_time)) faulty("its startTime is not finite");
  description.stop_time = real_in(experiment.attribute("stopTime"));
  description.tolerance = real_in(experiment.attribute("tolerance"));
  VariableReader reader(root, description);
  for (const Element element : root.child("ModelVariables").children()) {
    if (element.type() == pugi::node_element) reader.add(element);
  }
  reader.size_arrays();
  read_structure(root, description);
  return description;
}

}  // namespace aggsim::fmu
