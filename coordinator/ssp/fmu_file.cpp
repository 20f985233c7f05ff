#include "coordinator/ssp/fmu_file.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>

namespace aggsim::coordinator::ssp {
namespace {

// FMI 2 puts what belongs to a type in an element of its own, and FMI 3 does not.
Node typed_part(const Node& node) {
  if (node.name() != "ScalarVariable" && node.name() != "SimpleType") return node;
  const std::vector<Node> parts = node.children();
  return parts.empty() ? node : parts.front();
}

FmuVariable read_variable(const Node& node, const std::map<std::string, Node>& types,
                          const UnitTable& units) {
  const Node typed = typed_part(node);
  const auto declared = types.find(typed.text("declaredType"));
  const auto holder_of = [&](const char* attribute) {
    return typed.has(attribute) || declared == types.end() ? typed : declared->second;
  };
  FmuVariable variable{.name = node.text("name"),
                       .identity = fmt::format("{} {}", typed.name(), trim(node.text("valueReference"))),
                       .type = type_named(typed.name()).value_or(ValueType::binary),
                       .causality = node.text("causality", "local"),
                       .unit = units.find(holder_of("unit").text("unit")),
                       .dimensions = node.children("Dimension").size(),
                       .is_clocked = !trim(node.text("clocks")).empty()};
  variable.unit.relative = holder_of("relativeQuantity").flag("relativeQuantity");
  const std::string variability = node.text("variability");
  const bool is_input = variable.causality == "input";
  const bool is_parameter = variable.causality == "parameter";
  const bool has_start = typed.has("start") || !typed.children("Start").empty();
  variable.takes_start = variability != "constant" && (has_start || is_input || is_parameter);
  variable.takes_signals = is_input || (is_parameter && variability == "tunable");
  if (variability == "constant" && typed.has("start")) variable.constant = typed.text("start");
  return variable;
}

// FMI counts in seconds, unless the independent variable has another unit of time.
double seconds_of(const UnitSpec& time_unit) {
  try {
    return conversion_between(time_unit, {"s"}).scale;
  } catch (const Error&) {
    return 1;
  }
}

}  // namespace

FmuFile::FmuFile(Sources& sources, const Location& location)
    : stem(std::filesystem::path(location.path).stem()) {
  const Location description = sources.resolve(sources.enter(location), "modelDescription.xml");
  copy = sources.copy_of(location);
  const XmlFile file(sources.read(description), description.shown());
  const Node root = file.root();
  const std::string version(trim(root.text("fmiVersion")));
  if (!version.starts_with("2.") && !version.starts_with("3.")) {
    throw Error(fmt::format("{} is of FMI version {}, which is not supported; export it for FMI 2.0 or 3.0",
                            quote(location.path), quote(version)));
  }
  has_co_simulation = static_cast<bool>(root.child("CoSimulation"));
  has_model_exchange = static_cast<bool>(root.child("ModelExchange"));
  const UnitTable units(root.child("UnitDefinitions"));
  std::map<std::string, Node> types;
  for (const Node& type : root.child("TypeDefinitions").children())
    types[type.text("name")] = typed_part(type);
  for (const Node& node : root.child("ModelVariables").children()) {
    FmuVariable variable = variables.emplace_back(read_variable(node, types, units));
    variable.is_alias = true;
    for (const Node& alias : node.children("Alias"))
      variables.emplace_back(variable).name = alias.text("name");
  }
  for (std::size_t index = 0; index < variables.size(); ++index) {
    by_name.emplace(variables[index].name, index);
    if (variables[index].takes_start) settable_by_identity.emplace(variables[index].identity, index);
  }
  const auto time = std::ranges::find(variables, "independent", &FmuVariable::causality);
  const double seconds = time != variables.end() ? seconds_of(time->unit) : 1;
  const Node experiment = root.child("DefaultExperiment");
  start_time = experiment.number("startTime").value_or(0);
  suggested_step = seconds * experiment.number("stepSize").value_or(0);
  internal_step = seconds * root.child("CoSimulation").number("fixedInternalStepSize").value_or(0);
}

const FmuVariable* FmuFile::find(std::string_view variable) const {
  const auto found = by_name.find(variable);
  return found != by_name.end() ? &variables[found->second] : nullptr;
}

const FmuVariable* FmuFile::settable(const FmuVariable& variable) const {
  const auto found = settable_by_identity.find(variable.identity);
  return found != settable_by_identity.end() ? &variables[found->second] : nullptr;
}

}  // namespace aggsim::coordinator::ssp
