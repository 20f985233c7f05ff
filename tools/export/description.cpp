#include "tools/export/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "coordinator/binding/units.hpp"
#include "coordinator/common/text_format.hpp"

namespace aggsim::fmu_export {
namespace {

using Kind = Variable::Kind;
using Role = Variable::Role;

Kind kind_of(const coordinator::MessageKind& message) {
  if (message.is_real()) return Kind::real;
  if (message.is_entity()) return Kind::entities;
  if (message.name() == "aggsim.v1.Integer") return Kind::integer;
  if (message.name() == "aggsim.v1.Boolean") return Kind::boolean;
  return message.name() == "aggsim.v1.Text" ? Kind::text : Kind::json;
}

const char* causality_of(Role role) {
  if (role == Role::time) return "independent";
  if (role == Role::parameter) return "parameter";
  if (role == Role::computed) return "calculatedParameter";
  return role == Role::input ? "input" : "output";
}

bool is_text(Kind kind) { return kind == Kind::text || kind == Kind::json; }

const char* type_of(Kind kind, int version) {
  if (kind == Kind::real) return version == 2 ? "Real" : "Float64";
  if (kind == Kind::boolean) return "Boolean";
  if (is_text(kind)) return "String";
  return version == 2 ? "Integer" : "Int64";
}

// Without control characters, which XML cannot hold.
void set_attribute(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = coordinator::printable(value).c_str();
}

void add_variable(const Variable& variable, std::size_t reference, int version, pugi::xml_node list) {
  pugi::xml_node node = list.append_child(version == 2 ? "ScalarVariable" : type_of(variable.kind, version));
  pugi::xml_node typed = version == 2 ? node.append_child(type_of(variable.kind, version)) : node;
  set_attribute(node, "name", variable.name);
  set_attribute(node, "valueReference", std::to_string(reference));
  set_attribute(node, "causality", causality_of(variable.role));
  const char* varies = variable.kind == Kind::real ? "continuous" : "discrete";
  set_attribute(node, "variability",
                variable.role == Role::parameter || variable.role == Role::computed ? "fixed" : varies);
  if (variable.kind == Kind::entities) set_attribute(node, "description", "The number of entities so far");
  if (variable.kind == Kind::json) set_attribute(node, "description", "The message, as JSON");
  if (!variable.unit.empty()) set_attribute(typed, "unit", coordinator::unit_name(variable.unit));
  if (variable.role != Role::parameter && variable.role != Role::input) return;
  if (is_text(variable.kind))
    return version == 2 ? set_attribute(typed, "start", "")
                        : set_attribute(typed.append_child("Start"), "value", "");
  set_attribute(typed, "start", variable.kind == Kind::boolean ? "false" : fmt::to_string(variable.start));
}

void add_units(const std::vector<Variable>& variables, pugi::xml_node units) {
  std::set<std::string> defined{""};
  for (const Variable& variable : variables) {
    const std::string name = coordinator::unit_name(variable.unit);
    if (!defined.insert(name).second) continue;
    pugi::xml_node unit = units.append_child("Unit");
    set_attribute(unit, "name", name);
    const std::optional<coordinator::BaseUnit> base = coordinator::base_unit_of(variable.unit);
    if (!base) continue;
    const pugi::xml_node node = unit.append_child("BaseUnit");
    for (const auto& [symbol, power] : base->powers)
      set_attribute(node, symbol.c_str(), std::to_string(power));
    set_attribute(node, "factor", fmt::to_string(base->conversion.scale));
    set_attribute(node, "offset", fmt::to_string(base->conversion.offset));
  }
}

void add_structure(const std::vector<Variable>& variables, int version, pugi::xml_node structure) {
  for (const bool is_initial : {false, true}) {
    pugi::xml_node list = version == 2 ? pugi::xml_node() : structure;
    for (std::size_t reference = 0; reference < variables.size(); ++reference) {
      const Role role = variables[reference].role;
      if (role != Role::output && (role != Role::computed || !is_initial)) continue;
      if (!list) list = structure.append_child(is_initial ? "InitialUnknowns" : "Outputs");
      const char* element = is_initial ? "InitialUnknown" : "Output";
      pugi::xml_node unknown = list.append_child(version == 2 ? "Unknown" : element);
      set_attribute(unknown, version == 2 ? "index" : "valueReference",
                    std::to_string(reference + (version == 2 ? 1 : 0)));
      // After initialisation, an input shows only once a step has been made.
      if (!is_initial) set_attribute(unknown, "dependencies", "");
    }
  }
}

}  // namespace

std::vector<Variable> list_variables(const coordinator::Model& model, const coordinator::DriverPorts& ports) {
  std::vector<Variable> variables{{.name = "time", .unit = "s"}};
  for (const Setting& parameter : model.parameters) {
    const std::optional<double> number =
        parameter.kind == Setting::Kind::text ? number_in(parameter.text) : std::nullopt;
    const Role role = model.computed_parameters.contains(parameter.key) ? Role::computed : Role::parameter;
    if (number) variables.push_back({parameter.key, role, Kind::real, parameter.key, "", *number});
  }
  const auto add_port = [&](const coordinator::PortInfo& port, Role role) {
    variables.push_back(
        {port.name, role, kind_of(*port.kind), port.name, port.kind->is_real() ? port.unit : ""});
  };
  for (const coordinator::Links::DriverInput& input : ports.inputs()) add_port(input.port, Role::input);
  for (const coordinator::PortInfo& output : ports.outputs()) add_port(output, Role::output);
  std::set<std::string> taken;
  for (const Role role : {Role::output, Role::input, Role::parameter, Role::computed, Role::time}) {
    for (Variable& variable : variables) {
      if (variable.role == role && !taken.insert(variable.name).second)
        variable.name = fmt::format("{}.{}", causality_of(role), variable.name);
    }
  }
  return variables;
}

std::string identifier_of(const coordinator::Model& model) {
  constexpr std::size_t longest = 100;
  std::string name = model.name.substr(0, longest);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.empty() || std::isalpha(name.front()) == 0 ? "model_" + name : name;
}

std::string describe_model(const coordinator::Model& model, const Manifest& manifest, int version,
                           const std::string& about) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  set_attribute(declaration, "version", "1.0");
  set_attribute(declaration, "encoding", "UTF-8");
  pugi::xml_node root = document.append_child("fmiModelDescription");
  set_attribute(root, "fmiVersion", fmt::format("{}.0", version));
  set_attribute(root, "modelName", model.name);
  set_attribute(root, version == 2 ? "guid" : "instantiationToken", manifest.token);
  set_attribute(root, "description", about);
  set_attribute(root, "generationTool", "aggsim " AGGSIM_VERSION);

  pugi::xml_node interface = root.append_child("CoSimulation");
  set_attribute(interface, "modelIdentifier", identifier_of(model));
  set_attribute(interface, "needsExecutionTool", "true");
  set_attribute(interface, "canHandleVariableCommunicationStepSize", "true");
  if (version == 2) set_attribute(interface, "canNotUseMemoryManagementFunctions", "true");

  add_units(manifest.variables, root.append_child("UnitDefinitions"));
  set_attribute(root.append_child("LogCategories").append_child("Category"), "name", "logAll");
  pugi::xml_node experiment = root.append_child("DefaultExperiment");
  set_attribute(experiment, "startTime", "0");
  if (model.clock.until) set_attribute(experiment, "stopTime", fmt::to_string(model.clock.until->seconds()));

  pugi::xml_node list = root.append_child("ModelVariables");
  for (std::size_t reference = 0; reference < manifest.variables.size(); ++reference)
    add_variable(manifest.variables[reference], reference, version, list);
  add_structure(manifest.variables, version, root.append_child("ModelStructure"));
  std::ostringstream text;
  document.save(text, "  ");
  return std::move(text).str();
}

}  // namespace aggsim::fmu_export
