#include "coordinator/ssp/data_flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "coordinator/ssp/bindings.hpp"

namespace aggsim::coordinator::ssp {
namespace {

void start_flow(Connector& source) {
  const FmuVariable* variable = source.variable;
  if (variable == nullptr || source.receives()) return;
  if (!variable->constant || source.is_array_element || source.outgoing.empty() || source.kind == "output") {
    source.origin = &source;
    return;
  }
  const ValueType type = variable->type == ValueType::enumeration ? ValueType::integer : variable->type;
  source.value = {type, read_items(type, *variable->constant), {}, source.unit, source.place};
}

void pass_value(const Connection& connection, Context& context) {
  const Connector& from = *connection.from;
  Connector& to = *connection.to;
  // Beside a signal, a value is only where an input starts, and one that is bound to the input comes first.
  const bool is_bound =
      to.variable != nullptr ? to.owner->start_values.contains(to.name) : to.value.has_value();
  if (!from.value || (from.origin != nullptr && is_bound)) return;
  for (const std::string& item : from.value->items) context.count_part(connection.place, item.size());
  to.value = connection.transformation.apply(*from.value, to.unit);
  if (to.variable == nullptr) return;
  if (to.is_array_element)
    throw Error("a value for one element of an array is not supported; give " + quote(to.variable->name) +
                " whole");
  set_start_value(*to.variable, *to.value, *to.owner);
}

// A link converts between the units of two FMUs' ports, and knows nothing of the connectors between them.
void plan_conversion(Connection& connection) {
  const Connector& from = *connection.from;
  Connector& to = *connection.to;
  const Transformation& transformation = connection.transformation;
  if (transformation.suppresses_units) {
    const bool might_convert = from.unit && from.unit != to.unit && (to.unit || to.variable == nullptr);
    if (might_convert || transformation.line.changes()) connection.conversion.emplace();
    return;
  }
  if (to.variable == nullptr && !to.unit) to.unit = from.unit;
  // A system's connector carries a difference if the FMU at either end does.
  if (to.variable == nullptr) to.unit.relative = to.unit.relative || from.unit.relative;
  const Conversion units = conversion_between(from.unit, to.unit);
  const bool is_direct = from.variable != nullptr && to.variable != nullptr;
  if (transformation.line.changes() || (units.changes() && !is_direct)) connection.conversion = units;
}

void pass_signal(Connection& connection) {
  const Connector* origin = connection.from->origin;
  Connector& to = *connection.to;
  if (origin == nullptr) return;
  if (to.variable != nullptr && !to.variable->takes_signals) {
    throw Error(
        fmt::format("{} can only be set before the run, so a connection from {} is not supported; bind "
                    "a value to it",
                    label_of(to), label_of(*origin)));
  }
  const Transformation& transformation = connection.transformation;
  if (transformation.takes != ValueType::real) {
    throw Error(fmt::format("a <{}> is supported for parameters, but not between running FMUs; remove it",
                            transformation.kind));
  }
  to.origin = origin;
  const FmuVariable& variable = *origin->variable;
  if (variable.type != ValueType::real) {
    if (transformation.kind.empty()) return;
    throw Error(fmt::format("a <LinearTransformation> takes a real, but {} is {}; remove it",
                            label_of(*origin), describe(variable.type)));
  }
  plan_conversion(connection);
  if (connection.conversion && variable.dimensions > 0 && !origin->is_array_element) {
    throw Error(
        label_of(*origin) +
        " is an array, for which a transformation, suppressUnitConversion and a change of unit at a "
        "system's connector are not supported; connect its elements, with startIndices and endIndices");
  }
}

// An output of the root system has a column of its own only if it differs from its source.
bool is_used(const Connection& connection) {
  const Connector& to = *connection.to;
  if (to.origin == nullptr) return false;
  if (to.owner->parent == nullptr) return connection.conversion.has_value();
  return to.variable != nullptr || !to.receives() || std::ranges::any_of(to.outgoing, &Connection::is_link);
}

}  // namespace

void resolve_data_flow(Element& root, Context& context) {
  std::vector<Connection*> order;
  const auto follow = [&](const Connector& one) {
    order.insert(order.end(), one.outgoing.begin(), one.outgoing.end());
  };
  each_element(root, [&](Element& element) {
    for (auto& entry : element.connectors) {
      Connector& connector = entry.second;
      if (connector.incoming != nullptr) continue;
      attempt(context.mistakes, connector.place, [&] { start_flow(connector); });
      follow(connector);
    }
  });
  // A connector has one source at most, so this meets no connection twice.
  for (std::size_t done = 0; done < order.size();) {
    Connection& connection = *order[done++];
    attempt(context.mistakes, connection.place, [&] {
      pass_value(connection, context);
      pass_signal(connection);
    });
    follow(*connection.to);
  }
  // Whether a connection is used depends on those that follow it.
  std::ranges::reverse(order);
  for (Connection* one : order) one->is_link = is_used(*one);
  const std::set<const Connection*> reached(order.begin(), order.end());
  each_element(root, [&](const Element& system) {
    for (const Connection& connection : system.connections) {
      if (reached.contains(&connection)) continue;
      context.mistakes.add(
          connection.place,
          "this connection is fed by a loop of connectors with no component on it; open the loop");
    }
  });
}

}  // namespace aggsim::coordinator::ssp
