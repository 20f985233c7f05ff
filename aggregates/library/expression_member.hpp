#pragma once

#include <aggsim/expression.hpp>
#include <algorithm>
#include <map>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/solver/member.hpp"

namespace aggsim::library {

// A member of a solver whose equations are expressions of its inputs, its states and the time.
class ExpressionMember : public solver::Member, protected Scope {
 protected:
  ExpressionMember(Aggregate& aggregate, const RealInputs& real_inputs, std::size_t most_states = 0);

  // For the next state. False if the name is taken.
  bool add_name(Symbol name);
  // The expression for `scope_at`. Throws Error for a name that is neither an input nor a state.
  Expression bind(const Expression& expression) const;
  const Scope& scope_at(double units, RandomStream* draws = nullptr) {
    if (x != nullptr) std::copy_n(x, states.size(), states.data());
    present = units;
    stream = draws;
    return *this;
  }
  // Whether the condition differs from `holds`. It also gives its distance from that.
  bool differs(const Expression& condition, bool holds, double units, double& distance);

 private:
  double now() const override { return present; }
  RandomStream& random() const override { return stream != nullptr ? *stream : Scope::random(); }

  std::map<std::string_view, std::size_t> places;  // The inputs come first, and then the states.
  std::vector<double> states;                      // A copy of `x` that stays at one address.
  double present = 0;
  RandomStream* stream = nullptr;
};

}  // namespace aggsim::library
