#include "coordinator/ssp/model_writer.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>
#include <span>

#include "coordinator/model/translation.hpp"
#include "coordinator/ssp/names.hpp"
#include "coordinator/ssp/timing.hpp"

namespace aggsim::coordinator::ssp {
namespace {

std::string yaml_value(std::span<const std::string> items, std::span<const std::size_t> shape) {
  if (items.empty()) return "[]";
  if (shape.empty()) return yaml_scalar(items.front());
  std::vector<std::string> rows;
  const std::size_t width = items.size() / shape.front();
  for (std::size_t at = 0; at < items.size(); at += width)
    rows.push_back(yaml_value(items.subspan(at, width), shape.subspan(1)));
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

std::string linear_formula(const Conversion& line, std::string operand) {
  if (line.scale != 1)
    operand = fmt::format(fmt::runtime(is_name(operand) ? "{} * {}" : "{} * ({})"), line.scale, operand);
  if (line.offset == 0) return operand;
  return fmt::format("{} {} {}", operand, line.offset < 0 ? '-' : '+', std::fabs(line.offset));
}

// The type `fmu` makes this port without being told.
bool has_own_port(const FmuVariable& variable) {
  return (variable.causality == "input" || variable.causality == "output") && variable.has_port() &&
         !variable.is_alias && is_name(variable.name) && variable.name != "terminated";
}

// Whether a link or the record names it.
bool is_port(const Connector& connector) {
  if (connector.incoming != nullptr) return connector.incoming->is_link;
  return connector.origin != nullptr;
}

bool is_empty(const Element& element) {
  const auto is_used = [](const auto& entry) { return is_port(entry.second); };
  return element.fmu == nullptr && std::ranges::none_of(element.connectors, is_used) &&
         std::ranges::all_of(element.elements, is_empty);
}

class ModelWriter {
 public:
  explicit ModelWriter(const SystemStructure& structure) : structure(structure) {
    each_element(structure.root, [&](const Element& element) { name_ports(element); });
  }

  WrittenModel write(const std::string& name) {
    YamlText& yaml = written.models[Translation::top_file];
    const Place& place = structure.root.place;
    yaml.add(0, "# Imported from the SSP system " + quote(structure.name) + ".", place);
    yaml.add(0, "name: " + yaml_scalar(name), place);
    if (structure.stop_time) {
      yaml.add(0, "clock: {until: " + seconds_text(*structure.stop_time - structure.start_time) + "}",
               structure.experiment);
    } else {
      yaml.add(0, "# It has no stopTime, so give --until.", place);
    }
    yaml.add(0, "parameters:", place);
    yaml.add(1, "period: " + seconds_text(default_period(structure)), place);
    yaml.add(1, "tolerance: none", place);
    write_system(structure.root, "", yaml);
    if (recorded.empty()) return std::move(written);
    for (const auto& [depth, line] : {std::pair(0, "records:"), {1, "signals:"}, {2, "from:"}})
      yaml.add(depth, line, place);
    for (const auto& [port, origin] : recorded) yaml.add(3, "- " + port, origin);
    return std::move(written);
  }

 private:
  void name_ports(const Element& element) {
    std::set<std::string> own{"terminated"};
    std::vector<std::string> wanted;
    if (element.fmu != nullptr) {
      for (const FmuVariable& variable : element.fmu->variables) {
        if (has_own_port(variable)) own.insert(variable.name);
      }
    }
    for (const auto& [name, connector] : element.connectors) {
      if (is_port(connector) && !is_own_port(connector)) wanted.push_back(name);
    }
    std::map<std::string, std::string> names = NameScope(std::move(own)).claim_all(wanted);
    for (const auto& [name, connector] : element.connectors) {
      if (is_port(connector)) ports[&connector] = is_own_port(connector) ? name : names.at(name);
    }
  }

  static bool is_own_port(const Connector& connector) {
    return connector.variable != nullptr && !connector.is_array_element && has_own_port(*connector.variable);
  }

  // `prefix` is the full name of the system and a dot, or nothing for the root.
  void write_system(const Element& system, const std::string& prefix, YamlText& yaml) {
    NameScope scope({"run", "self"});
    std::vector<std::string> wanted;
    for (const Element& element : system.elements) wanted.push_back(element.name);
    const std::map<std::string, std::string> names = scope.claim_all(wanted);
    std::string solver;
    if (system.parent == nullptr) {
      const std::string name = scope.claim("system");
      solver = "solver: " + name;
      yaml.add(0, "solvers:", system.place);
      yaml.add(1, name + ": {period: $period, tolerance: $tolerance}", system.place);
    }
    YamlText aggregates;
    YamlText links;
    for (const Element& element : system.elements) {
      if (is_empty(element)) continue;
      const std::string& name = names.at(element.name);
      aggregates.add(1, yaml_scalar(name) + (name == element.name ? ":" : ":  # " + quote(element.name)),
                     element.place);
      element.fmu != nullptr ? write_fmu(element, solver, aggregates)
                             : write_submodel(element, prefix + name, solver, aggregates);
      record_outputs(element, prefix + name);
    }
    for (const Connection& connection : system.connections) {
      if (!connection.is_link) continue;
      const auto end = [&](const Connector& one) {
        return (one.owner == &system ? "self" : names.at(one.owner->name)) + "." + ports.at(&one);
      };
      const auto link = [&](const std::string& from, const std::string& to) {
        links.add(1, fmt::format("- {} -> {}", from, to), connection.place);
      };
      const Connector& to = *connection.to;
      if (!connection.conversion) {
        link(end(*connection.from), end(to));
        continue;
      }
      const bool leaves_root = to.owner == &structure.root;
      const std::string formula = scope.claim(leaves_root ? to.name : "to." + end(to));
      write_formula(connection, formula, solver, aggregates);
      link(end(*connection.from), formula + ".x");
      if (leaves_root) recorded.emplace_back(formula + ".out", to.place);
      if (!leaves_root) link(formula + ".out", end(to));
    }
    add_section("aggregates:", aggregates, yaml);
    add_section("links:", links, yaml);
  }

  static void add_section(const std::string& heading, const YamlText& body, YamlText& yaml) {
    if (body.origins.empty()) return;
    yaml.add(0, heading, body.origins.front());
    yaml.text += body.text;
    yaml.origins.insert(yaml.origins.end(), body.origins.begin(), body.origins.end());
  }

  void write_submodel(const Element& system, const std::string& full_name, const std::string& solver,
                      YamlText& parent) {
    const std::string file = file_names.claim(full_name) + ".yaml";
    parent.add(2, "model: " + file, system.place);
    if (!solver.empty()) parent.add(2, solver, system.place);
    YamlText& yaml = written.models[file];
    yaml.add(0, "# The subsystem " + quote(system.name) + ".", system.place);
    write_system(system, full_name + ".", yaml);
  }

  void write_fmu(const Element& component, const std::string& solver, YamlText& yaml) {
    const FmuFile& fmu = *component.fmu;
    const Place& place = component.place;
    const auto [file, is_new] = fmu_names.try_emplace(&fmu);
    if (is_new) written.fmus[file->second = fmu_file_names.claim(fmu.stem) + ".fmu"] = fmu.copy;
    yaml.add(2, "type: fmu", place);
    if (!solver.empty()) yaml.add(2, solver, place);
    yaml.add(2, "params:", place);
    yaml.add(3, "file: " + file->second, place);
    if (component.uses_model_exchange) yaml.add(3, "interface: exchange", place);
    if (structure.start_time != 0 || fmu.start_time != 0)
      yaml.add(3, fmt::format("start_time: {} s", structure.start_time), place);
    if (!component.start_values.empty()) yaml.add(3, "start:", place);
    for (const auto& [name, value] : component.start_values)
      yaml.add(4, yaml_scalar(name) + ": " + yaml_value(value.items, value.shape), value.place);
    YamlText renamed;
    YamlText units;
    for (const auto& [name, connector] : component.connectors) {
      if (!is_port(connector)) continue;
      const std::string key = yaml_scalar(ports.at(&connector)) + ": ";
      if (!is_own_port(connector)) renamed.add(4, key + yaml_scalar(name), connector.place);
      if (connector.unit != connector.variable->unit)
        units.add(4, key + yaml_scalar(connector.unit.spelling()), connector.place);
    }
    add_section("      ports:", renamed, yaml);
    add_section("      units:", units, yaml);
  }

  // Its ports have no units, so links to them convert nothing.
  static void write_formula(const Connection& connection, const std::string& name, const std::string& solver,
                            YamlText& yaml) {
    const Place& place = connection.place;
    const std::string value =
        linear_formula(connection.transformation.line, linear_formula(*connection.conversion, "x"));
    const UnitSpec& from = connection.from->unit;
    const UnitSpec& to = connection.to->unit;
    const std::string remark = connection.conversion->changes()
                                   ? fmt::format("  # From {} to {}.", quote(from.name), quote(to.name))
                                   : "";
    yaml.add(1, yaml_scalar(name) + ":" + remark, place);
    yaml.add(2, "type: formula", place);
    if (!solver.empty()) yaml.add(2, solver, place);
    yaml.add(2, "params: {inputs: [x], value: " + yaml_scalar(value) + "}", place);
  }

  void record_outputs(const Element& element, const std::string& full_name) {
    for (const auto& [name, connector] : element.connectors) {
      if (is_port(connector) && !connector.receives())
        recorded.emplace_back(full_name + "." + ports.at(&connector), connector.place);
    }
  }

  const SystemStructure& structure;
  WrittenModel written;
  std::map<const Connector*, std::string> ports;
  std::map<const FmuFile*, std::string> fmu_names;
  NameScope file_names{{std::filesystem::path(Translation::top_file).stem()}};
  NameScope fmu_file_names{{}};
  std::vector<std::pair<std::string, Place>> recorded;
};

}  // namespace

WrittenModel write_model(const SystemStructure& structure, const std::string& name) {
  return ModelWriter(structure).write(name);
}

}  // namespace aggsim::coordinator::ssp
