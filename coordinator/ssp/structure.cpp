#include "coordinator/ssp/structure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/model/limits.hpp"
#include "coordinator/ssp/bindings.hpp"
#include "coordinator/ssp/connectors.hpp"

namespace aggsim::coordinator::ssp {
namespace {

// One .ssd file.
struct Description {
  Location location;
  const XmlFile& file;
  Node system;
  UnitTable units;
  std::map<std::string, Node> systems_by_id;
};

class StructureReader {
 public:
  StructureReader(SystemStructure& structure, Context& context) : structure(structure), context(context) {}

  void read(const std::string& path) {
    const Description& top = description_at(sources.open_top(path));
    structure.name = top.file.root().text("name");
    structure.root.name = top.system.text("name");
    structure.root.place = structure.experiment = top.system.place();
    if (const Node experiment = top.file.root().child("DefaultExperiment"))
      attempt(context.mistakes, experiment.place(), [&] { read_experiment(experiment); });
    read_system(top.system, top, structure.root);
  }

 private:
  void read_experiment(const Node& node) {
    node.allow_attributes({"startTime", "stopTime"});
    structure.experiment = node.place();
    structure.start_time = node.number("startTime").value_or(0);
    structure.stop_time = node.number("stopTime");
    if (structure.stop_time && *structure.stop_time < structure.start_time)
      throw Error("stopTime is before startTime; raise it");
  }

  const Description& description_at(const Location& location) {
    if (const auto known = descriptions.find(location); known != descriptions.end()) return known->second;
    const XmlFile& file = sources.xml(location);
    const Node root = file.root();
    root.expect_root("SystemStructureDescription");
    root.allow_children({"System", "Enumerations", "Units", "DefaultExperiment"});
    if (!root.child("System")) root.refuse("the description has no <System>; export it again");
    const Description read{location, file, root.child("System"), UnitTable(root.child("Units")),
                           file.systems_by_id()};
    return descriptions.emplace(location, read).first->second;
  }

  void read_system(const Node& node, const Description& description, Element& system) {
    if (std::ranges::count(open_systems, node) > 0) {
      throw FatalFault(system.place, fmt::format("the system {} includes itself here; remove this component",
                                                 quote(node.text("name"))));
    }
    if (open_systems.size() > limits::submodel_depth) {
      throw FatalFault(system.place, fmt::format("systems are nested more than {} deep, which is the limit",
                                                 limits::submodel_depth));
    }
    node.allow_children({"Connectors", "ParameterBindings", "Elements", "Connections", "SignalDictionaries"});
    read_connectors(node, description.units, system, context);
    const std::vector<Node> elements = node.child("Elements").children();
    open_systems.push_back(node);
    for (const Node& one : elements)
      attempt(context.mistakes, one.place(), [&] { add_element(one, description, system); });
    open_systems.pop_back();
    read_connections(node, system, context);
    apply_bindings(node, {description.location, description.units}, system, context);
  }

  void add_element(const Node& node, const Description& description, Element& system) {
    context.elements.count(node.place());
    const std::string name = node.required("name");
    context.count_part(node.place(), name.size());
    if (name.empty()) throw Error("the name is empty; give one");
    // It stays null after a mistake, so that its connections add no further ones.
    const auto [entry, is_new] = system.by_name.emplace(name, nullptr);
    if (!is_new) throw Error("two elements are named " + quote(name) + "; rename one");
    Element& element = system.elements.emplace_back(name, node.place(), &system);
    if (node.name() == "System") {
      read_system(node, description, element);
    } else if (node.name() == "Component") {
      read_component(node, description, element);
    } else {
      throw Error(fmt::format("{} is a {}, which is not supported; use components and direct connections",
                              quote(name), node.name()));
    }
    entry->second = &element;
  }

  void read_component(const Node& node, const Description& description, Element& element) {
    node.allow_children({"Connectors", "ParameterBindings"});
    node.allow_attributes({"name", "type", "source", "implementation"});
    const std::string type = node.text("type", "application/x-fmu-sharedlibrary");
    const bool is_fmu = type == "application/x-fmu-sharedlibrary";
    const bool is_package = type == "application/x-ssp-package";
    if (!is_fmu && !is_package && type != "application/x-ssp-definition")
      throw Error("components of type " + quote(type) + " are not supported; export this one as an FMU");
    if (!node.has("source"))
      throw Error(quote(element.name) + " has no source, so there is nothing to run; name its FMU");
    const Uri source(node.text("source"));
    BindingScope scope{description.location, description.units};
    if (is_fmu && (source.fragment.empty() || !source.path.empty())) {
      const Location file = sources.resolve(description.location, source.path);
      read_fmu(node, file, element);
      read_connectors(node, description.units, element, context);
      scope.component = sources.enter(file);
    } else {
      scope.component = include(source, is_package, description, element);
      match_connectors(node, description.units, element, context);
    }
    apply_bindings(node, scope, element, context);
  }

  void read_fmu(const Node& node, const Location& file, Element& component) {
    const FmuFile& fmu = structure.fmus.try_emplace(file, sources, file).first->second;
    component.fmu = &fmu;
    const std::string wanted = node.text("implementation", "any");
    component.uses_model_exchange = wanted == "ModelExchange";
    if (wanted != "any" && wanted != "CoSimulation" && !component.uses_model_exchange) {
      throw Error("the implementation " + quote(wanted) +
                  " is not supported; write CoSimulation, ModelExchange or any");
    }
    if (wanted != "any" &&
        !(component.uses_model_exchange ? fmu.has_model_exchange : fmu.has_co_simulation)) {
      throw Error(fmt::format("{} has no {} implementation; export it with one, or write any",
                              quote(file.path), wanted));
    }
    for (const FmuVariable& variable : fmu.variables) {
      if (variable.causality != "output" || variable.is_alias || !variable.has_port()) continue;
      context.count_part(component.place, variable.name.size());
      connector_for(variable, component);
    }
  }

  // Gives the description that holds the included system.
  Location include(const Uri& source, bool is_package, const Description& outer, Element& element) {
    const bool is_own = source.path.empty() && !source.fragment.empty();
    Location location = is_own ? outer.location : sources.resolve(outer.location, source.path);
    std::string id = source.fragment;
    if (is_package && !is_own) {
      location = sources.resolve(sources.enter(location), id.empty() ? Sources::default_description : id);
      id.clear();
    }
    const Description& inner = description_at(location);
    if (!id.empty() && !inner.systems_by_id.contains(id))
      throw Error(fmt::format("{} has no system with the id {}", quote(location.path), quote(id)));
    read_system(id.empty() ? inner.system : inner.systems_by_id.at(id), inner, element);
    return location;
  }

  SystemStructure& structure;
  Context& context;
  Sources& sources = context.sources;
  std::map<Location, Description> descriptions;
  std::vector<Node> open_systems;
};

}  // namespace

void read_structure(const std::string& path, SystemStructure& structure, Context& context) {
  StructureReader(structure, context).read(path);
}

}  // namespace aggsim::coordinator::ssp
