#pragma once

#include <aggsim/formula.hpp>
#include <array>

namespace aggsim::library {

// Gives the expressions of a station or a pool self.length, self.busy and self.inside.
class OwnState : public ExpressionState {
 protected:
  struct Counts {
    std::int64_t length;
    std::int64_t busy;
    std::int64_t inside;
  };

  using ExpressionState::ExpressionState;
  ~OwnState() = default;

  // Without the entity in question.
  virtual Counts own_counts() const = 0;

 private:
  std::span<const Symbol> self_names() const final {
    static const std::array<Symbol, 3> names{"length", "busy", "inside"};
    return names;
  }
  double self(Symbol name) const final {
    const Counts counts = own_counts();
    const std::span<const Symbol> names = self_names();
    return static_cast<double>(name == names[0]   ? counts.length
                               : name == names[1] ? counts.busy
                                                  : counts.inside);
  }
};

}  // namespace aggsim::library
