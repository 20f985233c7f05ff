#include "aggregates/library/expression_member.hpp"

#include <algorithm>
#include <cmath>

namespace aggsim::library {

ExpressionMember::ExpressionMember(Aggregate& aggregate, const RealInputs& real_inputs,
                                   std::size_t most_states)
    : Member(aggregate), states(most_states) {
  for (const auto& input : real_inputs.ports()) {
    add_name(input->name());
    inputs.push_back({input.get(), static_cast<std::uint32_t>(u.size())});
    u.push_back((*input)());
  }
}

bool ExpressionMember::add_name(Symbol name) { return places.emplace(name.str(), places.size()).second; }

Expression ExpressionMember::bind(const Expression& expression) const {
  for (const Symbol used : expression.names()) {
    if (places.contains(used.str())) continue;
    std::vector<std::string> known(places.size());
    for (const auto& [name, place] : places) known[place] = name;
    throw Error(quote(used.str()) +
                (states.empty() ? " is not in \"inputs\"" : " is neither a state nor an input") +
                suggest(used.str(), known));
  }
  if (expression.names().empty()) return expression;
  return expression.bound(
      [&](Symbol name) {
        const std::size_t place = places.at(name.str());
        return place < u.size() ? &u[place] : &states[place - u.size()];
      },
      owner.clock());
}

bool ExpressionMember::differs(const Expression& condition, bool holds, double units, double& distance) {
  const double margin = condition.margin(scope_at(units));
  distance = std::fabs(margin);
  return (margin > 0) != holds;
}

}  // namespace aggsim::library
