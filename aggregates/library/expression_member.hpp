#pragma once

#include <aggsim/expression.hpp>
#include <unordered_map>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/solver/member.hpp"

namespace aggsim::library {

// A member of a solver whose equations are expressions of its inputs, its states and the time.
class ExpressionMember : public solver::Member, protected Scope {
 protected:
  ExpressionMember(Aggregate& aggregate, const RealInputs& real_inputs);

  // For the next state. False if the name is taken.
  bool add_name(Symbol name);
  // Throws Error for a name that is neither an input nor a state.
  void check_names(const Expression& expression) const;
  const Scope& scope_at(double units, RandomStream* draws = nullptr) {
    present = units;
    stream = draws;
    return *this;
  }
  // Whether the condition differs from `holds`. It also gives its distance from that.
  bool differs(const Expression& condition, bool holds, double units, double& distance);

 private:
  Value lookup(Symbol name) const override;
  double now() const override { return present; }
  RandomStream& random() const override { return stream != nullptr ? *stream : Scope::random(); }

  std::vector<Symbol> names;  // The inputs, and then the states.
  std::unordered_map<const std::string*, std::size_t> places;
  double present = 0;
  RandomStream* stream = nullptr;
};

}  // namespace aggsim::library
