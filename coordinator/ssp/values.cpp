#include "coordinator/ssp/values.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace aggsim::coordinator::ssp {
namespace {

std::string read_item(ValueType type, const std::string& text) {
  if (type == ValueType::real) return fmt::to_string(to_real(text));
  if (type == ValueType::integer) return fmt::to_string(to_integer(text));
  return type == ValueType::boolean ? fmt::to_string(to_boolean(text)) : text;
}

std::vector<std::string> items_of(ValueType type, const Node& typed) {
  typed.allow_children({"Value"});
  const std::vector<Node> listed = typed.children();
  if (listed.empty()) return read_items(type, typed.required("value"));
  if (typed.has("value")) throw Error("it has both the attribute \"value\" and <Value> elements; keep one");
  std::vector<std::string> items;
  items.reserve(listed.size());
  for (const Node& one : listed) items.push_back(read_item(type, one.required("value")));
  return items;
}

std::vector<std::size_t> shape_of(const Node& parameter, std::size_t count) {
  constexpr std::size_t most_dimensions = 16;
  std::vector<std::size_t> shape;
  double product = 1;
  for (const Node& dimension : parameter.children("Dimension"))
    product *= static_cast<double>(shape.emplace_back(to_integer(dimension.required("size"))));
  if (shape.size() > most_dimensions)
    throw Error(fmt::format("it has more than {} dimensions, which is the limit", most_dimensions));
  if (!shape.empty() && product != static_cast<double>(count))
    throw Error(fmt::format("its dimensions ask for {} values, but it has {}", product, count));
  return shape;
}

}  // namespace

std::optional<ValueType> type_named(std::string_view element) {
  using enum ValueType;
  if (element == "Real" || element == "Float32" || element == "Float64") return real;
  if (element.starts_with("Int") || element.starts_with("UInt")) return integer;
  if (element == "Boolean") return boolean;
  if (element == "String") return text;
  if (element == "Enumeration") return enumeration;
  if (element == "Binary") return binary;
  return element == "Clock" ? std::optional(clock) : std::nullopt;
}

std::string describe(ValueType type) {
  static constexpr std::array words{"a real",         "an integer", "a boolean", "a string",
                                    "an enumeration", "binary",     "a clock"};
  return words.at(static_cast<std::size_t>(type));
}

std::vector<std::string> read_items(ValueType type, const std::string& list) {
  if (type != ValueType::real && type != ValueType::integer && type != ValueType::boolean) return {list};
  std::vector<std::string> items = split_list(list);
  for (std::string& item : items) item = read_item(type, item);
  return items;
}

ParameterValue read_parameter(const Node& parameter, const UnitTable& units) {
  std::vector<Node> types = parameter.children();
  std::erase_if(types, [](const Node& one) { return one.name() == "Dimension"; });
  const std::optional<ValueType> type = types.size() == 1 ? type_named(types[0].name()) : std::nullopt;
  if (!type) throw Error("it needs one element with its type and value, such as <Real value=\"2.5\"/>");
  ParameterValue value{.type = *type, .unit = units.find(types[0].text("unit")), .place = parameter.place()};
  if (value.type == ValueType::binary) return value;
  types[0].allow_attributes({"value", "unit", "name"});
  value.items = items_of(value.type, types[0]);
  value.shape = shape_of(parameter, value.items.size());
  return value;
}

Transformation::Transformation(const Node& owner) : suppresses_units(owner.flag("suppressUnitConversion")) {
  owner.allow_children({"LinearTransformation", "BooleanMappingTransformation",
                        "IntegerMappingTransformation", "EnumerationMappingTransformation"});
  const std::vector<Node> given = owner.children();
  if (given.empty()) return;
  if (given.size() > 1) given[1].refuse("this is a second transformation; keep one");
  const Node& node = given.front();
  kind = node.name();
  if (kind == "LinearTransformation") {
    node.allow_attributes({"factor", "offset"});
    line = {node.number("factor").value_or(1), node.number("offset").value_or(0)};
    return;
  }
  takes = *type_named(kind.substr(0, kind.find("Mapping")));
  node.allow_children({"MapEntry"});
  for (const Node& entry : node.children()) {
    const std::string source = read_item(takes, entry.required("source"));
    if (!table.emplace(source, read_item(takes, entry.required("target"))).second)
      entry.refuse(quote(source) + " is mapped twice; remove one entry");
  }
}

ParameterValue Transformation::apply(ParameterValue value, const UnitSpec& target) const {
  if (!kind.empty() && value.type != takes) {
    throw Error(fmt::format("a <{}> takes {}, but the value is {}; remove it, or change the value's type",
                            kind, describe(takes), describe(value.type)));
  }
  if (value.type != ValueType::real) {
    for (std::string& item : value.items) {
      if (const auto found = table.find(item); found != table.end()) item = found->second;
    }
    return value;
  }
  value.unit.relative = value.unit.relative || target.relative;
  const Conversion units = suppresses_units ? Conversion() : conversion_between(value.unit, target);
  for (std::string& item : value.items) {
    const double result = line(units(to_real(item)));
    if (!std::isfinite(result)) throw Error("the value " + item + " is no longer finite once transformed");
    item = fmt::to_string(result);
  }
  if (target || suppresses_units) value.unit = target;
  return value;
}

}  // namespace aggsim::coordinator::ssp
