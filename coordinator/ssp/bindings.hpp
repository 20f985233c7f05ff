#pragma once

#include "coordinator/ssp/context.hpp"
#include "coordinator/ssp/system.hpp"

namespace aggsim::coordinator::ssp {

// Where the sources of an element's bindings are sought.
struct BindingScope {
  Location description;
  const UnitTable& units;             // Of that description.
  std::optional<Location> component;  // The base for sourceBase="component".
};

// Applies the <ParameterBindings> of an element that is complete. A value replaces any before it, so those
// of inner elements must have been applied: that is the standard's order of precedence.
void apply_bindings(const Node& node, const BindingScope& scope, Element& element, Context& context);

// Throws Error if the variable cannot take it. It must be in the variable's unit.
void set_start_value(const FmuVariable& variable, ParameterValue value, Element& component);

}  // namespace aggsim::coordinator::ssp
