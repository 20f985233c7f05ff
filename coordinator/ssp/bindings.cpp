#include "coordinator/ssp/bindings.hpp"

#include <fmt/format.h>

#include <set>

namespace aggsim::coordinator::ssp {
namespace {

bool fits(ValueType value, ValueType variable) {
  const auto is_number = [](ValueType type) { return type == ValueType::real || type == ValueType::integer; };
  return value == variable || (is_number(value) && is_number(variable)) ||
         (value == ValueType::integer && variable == ValueType::enumeration);
}

// One <ParameterBinding>.
class Binding {
 public:
  Binding(const Node& node, const BindingScope& scope, Element& element, Context& context)
      : node(node), scope(scope), element(element), context(context) {}

  void apply() {
    node.allow_attributes({"type", "source", "sourceBase", "prefix"});
    node.allow_children({"ParameterValues", "ParameterMapping"});
    const Node set = content_of(node, node.child("ParameterValues"), "ParameterSet", "set");
    set.allow_children({"Parameters", "Enumerations", "Units"});
    units = UnitTable(set.child("Units"), &scope.units);
    context.parts.count(node.place(), units.size());
    const std::string prefix = node.text("prefix");
    for (const Node& parameter : set.items("Parameters", "Parameter")) {
      const std::string name = prefix + parameter.required("name");
      context.count_part(parameter.place(), name.size());
      if (!parameters.emplace(name, parameter).second)
        parameter.refuse("two parameters are named " + quote(parameter.text("name")) + "; remove one");
    }
    const Node mapping = node.child("ParameterMapping");
    mapping ? apply_mapped(mapping) : apply_all();
  }

 private:
  // The root of the file that `reference` names, or else of what `holder` has inline.
  Node content_of(const Node& reference, const Node& holder, const char* root_name,
                  const std::string& format) {
    const std::string usual = "application/x-ssp-parameter-" + format;
    if (const std::string type = reference.text("type", usual.c_str()); type != usual)
      reference.refuse(fmt::format("the type {} is not supported; export it as {}", quote(type), usual));
    const std::string source = reference.text("source");
    const std::vector<Node> inline_roots = holder.children();
    if (inline_roots.size() != (source.empty() ? 1 : 0)) {
      reference.refuse(
          fmt::format("<{}> needs either a source or one inline <{}>", reference.name(), root_name));
    }
    const Node root = source.empty() ? inline_roots.front() : root_of_file(reference, source);
    root.expect_root(root_name);
    return root;
  }

  Node root_of_file(const Node& reference, const std::string& source) {
    const std::string base = reference.text("sourceBase", "SSD");
    if (base != "SSD" && (base != "component" || !scope.component))
      reference.refuse("sourceBase cannot be " + quote(base) +
                       " here; write SSD, or on a component, component");
    Sources& sources = context.sources;
    return sources
        .xml(sources.resolve(base == "SSD" ? scope.description : *scope.component, Uri(source).path))
        .root();
  }

  // The standard lets a file hold values for other systems too, so only one that is of no use gets a warning.
  void apply_all() {
    std::vector<std::string> unused;
    for (const auto& [name, parameter] : parameters) {
      if (!assign(parameter, {}, name, parameter.place())) unused.push_back(quote(name));
    }
    if (!node.text("source").empty() && unused.size() < parameters.size()) return;
    if (!unused.empty()) warn_of_unused(node.place(), list_names(unused));
  }

  void apply_mapped(const Node& reference) {
    reference.allow_attributes({"type", "source", "sourceBase"});
    const Node mapping = content_of(reference, reference, "ParameterMapping", "mapping");
    mapping.allow_children({"MappingEntry"});
    std::set<std::string> targets;
    for (const Node& entry : mapping.children()) {
      entry.allow_attributes({"source", "target", "suppressUnitConversion"});
      const std::string source = entry.required("source");
      const std::string target = entry.required("target");
      context.count_part(entry.place(), target.size());
      const auto parameter = parameters.find(source);
      if (parameter == parameters.end()) continue;
      if (!targets.insert(target).second)
        entry.refuse("two entries map to " + quote(target) + "; remove one");
      if (!assign(parameter->second, Transformation(entry), target, entry.place()))
        warn_of_unused(entry.place(), quote(target));
    }
    if (targets.empty() && !parameters.empty()) {
      context.warnings.add(reference.place(),
                           "no entry of this mapping has a parameter as its source, so the binding sets "
                           "nothing; the binding's prefix is part of those names");
    }
  }

  void warn_of_unused(const Place& place, const std::string& names) {
    context.warnings.add(place, fmt::format("{} has no variable or connector {}, so no value is set there",
                                            quote(element.name), names));
  }

  // Gives whether anything has that name.
  bool assign(const Node& parameter, const Transformation& transformation, const std::string& name,
              const Place& place) {
    bool found = false;
    const auto convert = [&](const UnitSpec& unit) {
      found = true;
      ParameterValue value = transformation.apply(read_parameter(parameter, units), unit);
      for (const std::string& item : value.items) context.count_part(place, item.size());
      return value;
    };
    try {
      assign_within(element, name, convert);
    } catch (const Fault&) {
      throw;
    } catch (const Error& error) {
      context.mistakes.add(place, fmt::format("the parameter {}: {}", quote(name), error.what()));
      return true;
    }
    return found;
  }

  // Names of elements may have dots, so one name can stand for several variables. All get the value.
  template <class Convert>
  static void assign_within(Element& target, std::string_view name, const Convert& convert) {
    const auto connector = target.connectors.find(name);
    const bool has_connector = connector != target.connectors.end();
    if (target.fmu != nullptr) {
      const FmuVariable* variable = target.fmu->find(name);
      if (variable == nullptr) return;
      set_start_value(*variable, convert(has_connector ? connector->second.unit : variable->unit), target);
      return;
    }
    if (has_connector) connector->second.value = convert(connector->second.unit);
    for (std::size_t dot = 0; (dot = name.find('.', dot + 1)) != std::string_view::npos;) {
      const auto inner = target.by_name.find(name.substr(0, dot));
      if (inner != target.by_name.end() && inner->second != nullptr)
        assign_within(*inner->second, name.substr(dot + 1), convert);
    }
  }

  const Node& node;
  const BindingScope& scope;
  Element& element;
  Context& context;
  UnitTable units;
  std::map<std::string, Node> parameters;  // By name, with the prefix.
};

}  // namespace

void apply_bindings(const Node& node, const BindingScope& scope, Element& element, Context& context) {
  for (const Node& binding : node.items("ParameterBindings", "ParameterBinding")) {
    context.count_part(binding.place());
    attempt(context.mistakes, binding.place(), [&] { Binding(binding, scope, element, context).apply(); });
  }
}

void set_start_value(const FmuVariable& variable, ParameterValue value, Element& component) {
  const std::string label = quote(component.name + "." + variable.name);
  if (!variable.has_port()) {
    throw Error(fmt::format("{} is {}, and values for such variables are not supported; remove this one",
                            label, variable.is_clocked ? "clocked" : describe(variable.type)));
  }
  const FmuVariable* settable = component.fmu->settable(variable);
  if (settable == nullptr) throw Error("the FMU computes or fixes " + label + "; remove this value");
  if (!fits(value.type, variable.type))
    throw Error(
        fmt::format("{} is {}, but the value is {}", label, describe(variable.type), describe(value.type)));
  if (variable.dimensions == 0 && value.items.size() != 1)
    throw Error(fmt::format("{} takes one value, not {}", label, value.items.size()));
  if (variable.dimensions == 0) value.shape.clear();
  if (variable.dimensions > 0 && value.shape.empty()) value.shape = {value.items.size()};
  component.start_values[settable->name] = std::move(value);
}

}  // namespace aggsim::coordinator::ssp
