#include "aggregates/solver/algebraic_loop.hpp"

#include <fmt/format.h>
#include <kinsol/kinsol.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "aggregates/solver/sundials.hpp"

namespace aggsim::solver {

class AlgebraicLoop::Newton {
 public:
  Newton(Network& its_network, std::vector<double*> torn)
      : network(its_network),
        unknowns(std::move(torn)),
        guess(make_vector(unknowns.size())),
        scale(make_vector(unknowns.size())),
        memory(KINCreate(sundials_context())) {
    constexpr std::size_t most_dense = 500;
    const auto size = static_cast<sunindextype>(unknowns.size());
    if (unknowns.size() <= most_dense) matrix.reset(SUNDenseMatrix(size, size, sundials_context()));
    linear.reset(matrix ? SUNLinSol_Dense(guess.get(), matrix.get(), sundials_context())
                        : SUNLinSol_SPGMR(guess.get(), SUN_PREC_NONE, 100, sundials_context()));
    KINSetErrFile(memory.get(), nullptr);
    KINInit(memory.get(), &residual, guess.get());
    KINSetUserData(memory.get(), this);
    KINSetLinearSolver(memory.get(), linear.get(), matrix.get());
    KINSetFuncNormTol(memory.get(), 1e-13);
    KINSetScaledStepTol(memory.get(), 1e-15);
    KINSetMaxNewtonStep(memory.get(), 1e100);
    KINSetNumMaxIters(memory.get(), 100);
  }

  bool solve(const std::function<void()>& its_pass) {
    pass = &its_pass;
    callback.unsolved = nullptr;
    has_passed = false;
    first.clear();
    for (const double* value : unknowns) first.push_back(std::isfinite(*value) ? *value : 0);
    // The previous Jacobian is nearly always good enough. If a new one is singular, or the guess cannot be
    // evaluated, other guesses are tried.
    if (has_jacobian && try_from(0, true)) return true;
    has_jacobian = false;
    return std::ranges::any_of(std::array{0.0, 1.0, -1.0, 100.0},
                               [&](double shift) { return try_from(shift, false); });
  }

  // Whether the first guess of the last solution solved the loop exactly, and another value does too.
  bool has_other_solution() {
    // Probing costs evaluations, so back off exponentially.
    if (first_residual != 0 || !std::has_single_bit(++exact_guesses)) return false;
    const std::vector<double> solution = last;
    bool found = false;
    for (std::size_t i = 0; i < solution.size() && !found; ++i) {
      for (const double shift : {1.0, -1.0}) {
        std::vector<double> other = solution;
        other[i] += shift;
        found = found ||
                (other != solution && callback.run([&] { pass_from(other); }) == 0 && last_residual == 0);
      }
    }
    callback.throw_if_fatal();
    pass_from(solution);
    return found;
  }

  // If no pass could be evaluated, the last exception.
  std::exception_ptr cause() const { return has_passed ? nullptr : callback.unsolved; }

 private:
  // Rounding errors under a high gain, or an FMU's own tolerance, can keep the residual above its target.
  static constexpr double acceptable = 1e-8;

  bool try_from(double shift, bool keeps_jacobian) {
    const std::span<double> values = elements_of(guess.get());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double size = std::fabs(first[i]) + network.slots[network.slot_of(unknowns[i])].variable->nominal;
      values[i] = first[i] + shift * size;
      elements_of(scale.get())[i] = 1 / size;
    }
    last.clear();
    KINSetNoInitSetup(memory.get(), keeps_jacobian ? SUNTRUE : SUNFALSE);
    const int status = KINSol(memory.get(), guess.get(), KIN_LINESEARCH, scale.get(), scale.get());
    callback.throw_if_fatal();
    long iterations = 0;
    KINGetNumNonlinSolvIters(memory.get(), &iterations);
    network.iterations += static_cast<std::uint64_t>(iterations);
    if (!std::ranges::equal(last, values) && callback.run([&] { pass_from(values); }) != 0) {
      callback.throw_if_fatal();
      return false;
    }
    // Relative to a diverged value alone, even the residual of x = x + 1 would look small.
    const bool has_shrunk = last_residual <= 1e-6 * first_residual;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double size = 1 / elements_of(scale.get())[i] + (has_shrunk ? std::fabs(values[i]) : 0);
      if (std::fabs(*unknowns[i] - values[i]) > acceptable * size) return false;
    }
    has_jacobian = has_jacobian || (status >= 0 && iterations > 0);
    return true;
  }

  void pass_from(std::span<const double> values) {
    last.clear();
    for (std::size_t i = 0; i < values.size(); ++i) *unknowns[i] = values[i];
    (*pass)();
    if (!std::ranges::all_of(unknowns, [](const double* value) { return std::isfinite(*value); }))
      throw Unsolved("a value is not finite");
    last.assign(values.begin(), values.end());
    last_residual = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      last_residual = std::max(last_residual, std::fabs(*unknowns[i] - values[i]));
    if (!has_passed) first_residual = last_residual;
    has_passed = true;
  }

  static int residual(N_Vector at, N_Vector result, void* data) {
    Newton& self = *static_cast<Newton*>(data);
    return self.callback.run([&] {
      const std::span<const double> values = elements_of(at);
      self.pass_from(values);
      for (std::size_t i = 0; i < values.size(); ++i) elements_of(result)[i] = *self.unknowns[i] - values[i];
    });
  }

  Network& network;
  std::vector<double*> unknowns;
  Vector guess;
  Vector scale;
  Matrix matrix;
  LinearSolver linear;
  std::unique_ptr<void, DestroyByAddress<KINFree>> memory;
  Callback callback;
  const std::function<void()>* pass = nullptr;
  std::vector<double> first;
  std::vector<double> last;  // The guess of the last pass, if that gave values.
  double first_residual = 0;
  double last_residual = 0;
  std::uint64_t exact_guesses = 0;
  bool has_jacobian = false;
  bool has_passed = false;
};

AlgebraicLoop::AlgebraicLoop(Network& its_network, const std::vector<double*>& torn,
                             const std::vector<Member*>& its_members)
    : network(its_network),
      members(its_members),
      may_be_probed(std::ranges::all_of(members, &Member::takes_any_input)) {
  std::vector<double*> continuous;
  for (double* value : torn)
    (network.slots[network.slot_of(value)].variable->continuous ? continuous : discrete).push_back(value);
  if (!continuous.empty()) newton = std::make_unique<Newton>(network, std::move(continuous));
}

AlgebraicLoop::~AlgebraicLoop() = default;

// A fixed-point iteration: hold the discrete values, solve for the continuous ones, and repeat until the
// discrete values no longer change.
void AlgebraicLoop::solve(const std::function<void()>& pass) {
  constexpr int most_rounds = 100;
  std::vector<double> held(discrete.size());
  const std::function<void()> pass_with_held = [&] {
    for (std::size_t i = 0; i < held.size(); ++i) *discrete[i] = held[i];
    pass();
  };
  const auto value_at = [](const double* value) { return *value; };
  for (int round = 0; round < most_rounds; ++round) {
    std::ranges::transform(discrete, held.begin(), value_at);
    if (!newton) pass();
    if (newton && !newton->solve(pass_with_held)) break;
    if (newton && may_be_probed && newton->has_other_solution()) warn_of_other_solutions();
    if (std::ranges::equal(discrete, held, {}, value_at)) return;
    ++network.iterations;
  }
  fail();
}

std::string AlgebraicLoop::describe() const {
  std::vector<std::string> names;
  std::ranges::transform(members, std::back_inserter(names),
                         [](const Member* member) { return quote(member->owner.name()); });
  return "the algebraic loop through " + list_names(names);
}

void AlgebraicLoop::warn_of_other_solutions() {
  may_be_probed = false;
  members.front()->owner.warn(
      describe() +
      " has several solutions, so the results depend on the solver's trial steps; a loop cannot "
      "remember a value, so keep a switch with hysteresis in a state of an ode with \"events\"");
}

void AlgebraicLoop::fail() const {
  if (newton && newton->cause()) std::rethrow_exception(newton->cause());
  network.active = nullptr;
  throw Unsolved(
      fmt::format("no solution was found for {}; check its equations, or give an input on it a starting "
                  "value near the solution",
                  describe()));
}

}  // namespace aggsim::solver
