#pragma once

#include <functional>
#include <memory>

#include "aggregates/solver/network.hpp"

namespace aggsim::solver {

// Solves an algebraic loop by Newton's method (KINSOL). Its unknowns are the torn values: those that a pass
// round the loop reads before it writes them.
class AlgebraicLoop {
 public:
  AlgebraicLoop(Network& its_network, const std::vector<double*>& torn,
                const std::vector<Member*>& its_members);
  ~AlgebraicLoop();

  // The torn values are the first guess. The last call of `pass` is at the solution. Throws Unsolved.
  void solve(const std::function<void()>& pass);

 private:
  class Newton;

  std::string describe() const;
  void warn_of_other_solutions();
  [[noreturn]] void fail() const;

  Network& network;
  std::vector<Member*> members;
  bool may_be_probed;  // Whether to test for other solutions.
  std::vector<double*> discrete;
  std::unique_ptr<Newton> newton;  // Null if all torn values are discrete.
};

}  // namespace aggsim::solver
