#include "coordinator/ssp/connectors.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aggsim::coordinator::ssp {
namespace {

template <class Map>
std::string suggest_key(const std::string& name, const Map& map) {
  std::vector<std::string> names;
  for (auto at = map.begin(); at != map.end() && names.size() < 1000; ++at) names.push_back(at->first);
  return suggest(name, names);
}

UnitSpec declared_unit(const Node& connector, const UnitTable& units) {
  for (const Node& typed : connector.children()) {
    if (type_named(typed.name()) != ValueType::real) continue;
    typed.allow_attributes({"unit"});
    return units.find(typed.text("unit"));
  }
  return {};
}

Connector& find_connector(const std::string& name, Element& element) {
  if (const auto found = element.connectors.find(name); found != element.connectors.end())
    return found->second;
  if (element.fmu == nullptr) {
    throw Error(fmt::format("the system {} has no connector {}{}", quote(element.name), quote(name),
                            suggest_key(name, element.connectors)));
  }
  if (const FmuVariable* variable = element.fmu->find(name)) return connector_for(*variable, element);
  std::vector<std::string> names;
  for (const FmuVariable& variable : element.fmu->variables) {
    if (names.size() < 1000) names.push_back(variable.name);
  }
  throw Error(fmt::format("the FMU of {} has no variable {}{}", quote(element.name), quote(name),
                          suggest(name, names)));
}

void add_fmu_connector(const Node& node, UnitSpec unit, Element& component) {
  Connector& connector = find_connector(node.required("name"), component);
  connector.place = node.place();
  const std::string kind = node.text("kind");
  if ((kind == "input" || kind == "output") && (kind == "input") != connector.receives()) {
    throw Error(fmt::format("{} is of kind {}, but its variable's causality is {}; make them agree",
                            label_of(connector), kind, quote(connector.kind)));
  }
  // The FMU knows best what a name of its own means.
  const bool is_known = unit.name == connector.unit.name && !connector.unit.scaled.empty();
  if (!unit || is_known || connector.variable->type != ValueType::real) return;
  unit.relative = connector.unit.relative;
  connector.unit = std::move(unit);
}

void add_system_connector(const Node& node, UnitSpec unit, Element& system) {
  static const std::vector<std::string> kinds{
      "input", "output",     "parameter", "calculatedParameter", "constant", "local", "structuralParameter",
      "inout", "unspecified"};
  const std::string name = node.required("name");
  const std::string kind = node.required("kind");
  if (std::ranges::count(kinds, kind) == 0)
    throw Error("there is no kind of connector " + quote(kind) + suggest(kind, kinds));
  if (!system.connectors.emplace(name, Connector{name, &system, node.place(), kind, std::move(unit)}).second)
    throw Error("two connectors are named " + quote(name) + "; rename one");
}

Connector& array_element(const Connector& array, const std::string& indices) {
  if (array.variable == nullptr) {
    throw Error("indices into " + label_of(array) +
                ", a connector of a system, are not supported; connect the whole array, and index the FMU's");
  }
  std::vector<std::int64_t> places;
  for (const std::string& word : split_list(indices)) places.push_back(to_integer(word));
  if (places.size() != array.variable->dimensions || places.empty()) {
    throw Error(fmt::format("{} has {} dimensions, and {} gives {} indices; give one for each",
                            label_of(array), array.variable->dimensions, quote(indices), places.size()));
  }
  const std::string name = fmt::format("{}[{}]", array.name, fmt::join(places, ","));
  const Connector element{name, array.owner, array.place, array.kind, array.unit, array.variable, true};
  return array.owner->connectors.emplace(name, element).first->second;
}

// `end` is "start" or "end". Null for an element that has a mistake.
Connector* end_of(const Node& connection, const std::string& end, Element& system) {
  Element* owner = &system;
  if (const std::string name = connection.text((end + "Element").c_str()); !name.empty()) {
    const auto found = system.by_name.find(name);
    if (found == system.by_name.end())
      throw Error("the system has no element " + quote(name) + suggest_key(name, system.by_name));
    owner = found->second;
  }
  if (owner == nullptr) return nullptr;
  Connector& connector = find_connector(connection.required((end + "Connector").c_str()), *owner);
  if (connector.kind == "inout" || connector.kind == "unspecified") {
    throw Error(fmt::format("{} is of kind {}, which is not supported; make it an input or an output",
                            label_of(connector), connector.kind));
  }
  if (const FmuVariable* variable = connector.variable; variable != nullptr && !variable->has_port()) {
    throw Error(fmt::format("{} is {}, and connections of such variables are not supported; remove this one",
                            label_of(connector),
                            variable->is_clocked ? "clocked" : describe(variable->type)));
  }
  const std::string indices = end + "Indices";
  return connection.has(indices.c_str()) ? &array_element(connector, connection.text(indices.c_str()))
                                         : &connector;
}

// The kinds of its ends give a connection its direction, whichever is called the start.
void add_connection(const Node& node, Element& system) {
  node.allow_attributes({"startElement", "startConnector", "startIndices", "endElement", "endConnector",
                         "endIndices", "suppressUnitConversion"});
  Connector* from = end_of(node, "start", system);
  Connector* to = end_of(node, "end", system);
  if (from == nullptr || to == nullptr) return;
  const auto is_source = [&](const Connector& one) { return one.receives() == (one.owner == &system); };
  if (is_source(*from) == is_source(*to)) {
    throw Error(fmt::format("{} and {} both {} a value; connect one that gives to one that takes",
                            label_of(*from), label_of(*to), is_source(*to) ? "give" : "take"));
  }
  if (is_source(*to)) std::swap(from, to);
  if (to->incoming != nullptr) {
    throw Error(fmt::format("{} already takes its value from {}; remove one of the two connections",
                            label_of(*to), label_of(*to->incoming->from)));
  }
  to->incoming = &system.connections.emplace_back(from, to, node.place(), Transformation(node));
  from->outgoing.push_back(to->incoming);
}

// The standard gives a system's connector with no unit that of the connectors behind it, if they agree.
void deduce_unit(Connector& input) {
  if (input.unit || input.outgoing.empty()) return;
  const UnitSpec& unit = input.outgoing.front()->to->unit;
  const auto agrees = [&](const Connection* one) {
    return one->to->unit == unit && !one->transformation.suppresses_units;
  };
  if (std::ranges::all_of(input.outgoing, agrees)) input.unit = unit;
}

template <class Read>
void read_each(const std::vector<Node>& nodes, Context& context, const Read& read) {
  for (const Node& node : nodes) {
    context.count_part(node.place(), node.text("name").size());
    attempt(context.mistakes, node.place(), [&] { read(node); });
  }
}

}  // namespace

Connector& connector_for(const FmuVariable& variable, Element& component) {
  const Connector plain{variable.name,      &component,    component.place,
                        variable.causality, variable.unit, &variable};
  return component.connectors.emplace(variable.name, plain).first->second;
}

void read_connectors(const Node& node, const UnitTable& units, Element& element, Context& context) {
  read_each(node.items("Connectors", "Connector"), context, [&](const Node& one) {
    (element.fmu != nullptr ? add_fmu_connector : add_system_connector)(one, declared_unit(one, units),
                                                                        element);
  });
}

void match_connectors(const Node& node, const UnitTable& units, Element& system, Context& context) {
  read_each(node.items("Connectors", "Connector"), context, [&](const Node& one) {
    Connector& connector = find_connector(one.required("name"), system);
    if (!connector.unit) connector.unit = declared_unit(one, units);
  });
}

void read_connections(const Node& node, Element& system, Context& context) {
  read_each(node.items("Connections", "Connection"), context,
            [&](const Node& one) { add_connection(one, system); });
  for (auto& [name, connector] : system.connectors) deduce_unit(connector);
}

}  // namespace aggsim::coordinator::ssp
