#include "aggregates/library/expression_member.hpp"

#include <algorithm>
#include <cmath>

namespace aggsim::library {

ExpressionMember::ExpressionMember(Aggregate& aggregate, const RealInputs& real_inputs) : Member(aggregate) {
  for (const auto& input : real_inputs.ports()) {
    add_name(input->name());
    inputs.push_back({input.get(), static_cast<std::uint32_t>(u.size())});
    u.push_back((*input)());
  }
}

bool ExpressionMember::add_name(Symbol name) {
  if (!places.emplace(&name.str(), names.size()).second) return false;
  names.push_back(name);
  return true;
}

void ExpressionMember::check_names(const Expression& expression) const {
  for (const Symbol used : expression.names()) {
    if (places.contains(&used.str())) continue;
    std::vector<std::string> known;
    std::ranges::transform(names, std::back_inserter(known), &Symbol::str);
    throw Error(quote(used.str()) + " is neither a state nor an input" + suggest(used.str(), known));
  }
}

bool ExpressionMember::differs(const Expression& condition, bool holds, double units, double& distance) {
  const double margin = condition.margin(scope_at(units));
  distance = std::fabs(margin);
  return (margin > 0) != holds;
}

Value ExpressionMember::lookup(Symbol name) const {
  constexpr std::size_t few = 12;
  std::size_t place = 0;
  if (names.size() > few) place = places.find(&name.str())->second;
  while (names[place] != name) ++place;
  return place < u.size() ? u[place] : x[place - u.size()];
}

}  // namespace aggsim::library
