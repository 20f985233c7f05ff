#include "aggregates/library/alternatives.hpp"

namespace aggsim::library {

bool one_is_given(const std::vector<const Parameter*>& parameters) {
  const Parameter* first = nullptr;
  std::vector<std::string> names;
  for (const Parameter* parameter : parameters) {
    names.push_back(quote(parameter->name().str()));
    if (!parameter->given()) continue;
    if (first != nullptr) {
      parameter->refuse("cannot be used with " + quote(first->name().str()) + "; remove one");
      return false;
    }
    first = parameter;
  }
  if (first == nullptr) parameters.front()->refuse("is missing; give one of " + list_names(names));
  return first != nullptr;
}

void refuse_without(const Parameter& parameter, const Parameter& needed) {
  if (parameter.given() && !needed.given()) {
    parameter.refuse("goes only with " + quote(needed.name().str()) + "; remove it");
  }
}

}  // namespace aggsim::library
