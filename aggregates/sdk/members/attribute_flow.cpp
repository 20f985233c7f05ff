#include <aggsim/attribute_flow.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {

void sets_attributes(Aggregate& aggregate, std::initializer_list<Symbol> names) {
  kernel::Findings* findings = aggregate.node().findings;
  if (findings == nullptr) return;
  findings->sets_no_others = true;
  for (const Symbol name : names) findings->attributes_set.insert(&name.str());
}

void reads_attribute(Aggregate& aggregate, Symbol name, const Parameter& parameter) {
  if (kernel::Findings* findings = aggregate.node().findings)
    findings->attribute_uses.push_back({kernel::Node::line_of(parameter), parameter.name(), name});
}

void locate_entities(Aggregate& aggregate, std::function<std::string(std::uint64_t)> place_of) {
  aggregate.node().place_of_entity = std::make_unique<decltype(place_of)>(std::move(place_of));
}

}  // namespace aggsim
