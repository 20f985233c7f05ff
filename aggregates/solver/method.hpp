#pragma once

#include <functional>
#include <memory>

#include "aggregates/solver/network.hpp"

// Methods that integrate dx/dt = f(x, t). Their times are in clock units from their last restart.
namespace aggsim::solver {

struct Equations {
  // The states of one member.
  struct Block {
    Member* member;
    std::size_t first;
    std::size_t count;
  };

  // Throws Unsolved if the derivatives cannot be evaluated.
  std::function<void(const double* x, double t, double* dxdt)> rates;
  // The derivatives of one block, with its states at `x`, and its inputs as the last call of `rates` left
  // them.
  std::function<void(const Block& block, const double* x, double t, double* dxdt)> block_rates;
  std::vector<Block> blocks;
  // Each step's error in a state is to stay within relative * |state| + absolute.
  std::vector<double> relative;
  std::vector<double> absolute;
};

// No step is short enough to meet the tolerance in that state.
struct StepTooShort {
  std::size_t state;
};

class Method {
 public:
  virtual ~Method() = default;
  // From Network::state, at that model time in clock units.
  virtual void restart(double now) = 0;
  // Whether it is a multistep method, for which continuing is cheaper than restarting.
  virtual bool keeps_history() const = 0;
  // One accepted step, which does not pass `stop`. Gives its end. Throws StepTooShort or Unsolved.
  virtual double step(double stop) = 0;
  // Dense output: sets the network's states to those at a time within the last step.
  virtual void move_to(double t) = 0;
};

// Dormand-Prince 5(4), from Boost.Odeint.
std::unique_ptr<Method> make_explicit_method(Network& network, const Equations& equations);
// Backward differentiation formulas, from CVODE.
std::unique_ptr<Method> make_stiff_method(Network& network, const Equations& equations);

}  // namespace aggsim::solver
