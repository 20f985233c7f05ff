#include <cvode/cvode.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include <algorithm>
#include <cmath>

#include "aggregates/solver/method.hpp"
#include "aggregates/solver/sundials.hpp"

namespace aggsim::solver {
namespace {

// Approximates the solution of (I - gamma J) z = r by each member's own part of the Jacobian J.
class BlockPreconditioner {
 public:
  explicit BlockPreconditioner(const Equations& its_equations) : equations(its_equations) {
    for (const Equations::Block& block : equations.blocks) {
      const auto size = static_cast<sunindextype>(block.count);
      parts.push_back({Matrix(SUNDenseMatrix(size, size, sundials_context())),
                       Matrix(SUNDenseMatrix(size, size, sundials_context())),
                       std::vector<sunindextype>(block.count)});
    }
  }

  void differentiate(double t, std::span<const double> x) {
    std::vector<double> rates(x.size());
    equations.rates(x.data(), t, rates.data());
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const Equations::Block& block = equations.blocks[at];
      const std::span<const double> own = x.subspan(block.first, block.count);
      std::vector<double> moved(own.begin(), own.end());
      for (std::size_t j = 0; j < own.size(); ++j) {
        const std::size_t state = block.first + j;
        const double change =
            1e-8 * (std::fabs(own[j]) + equations.absolute[state] / equations.relative[state]);
        double* column = SUNDenseMatrix_Column(parts[at].jacobian.get(), static_cast<sunindextype>(j));
        moved[j] += change;
        equations.block_rates(block, moved.data(), t, column);
        moved[j] = own[j];
        for (std::size_t i = 0; i < own.size(); ++i)
          column[i] = (column[i] - rates[block.first + i]) / change;
      }
    }
  }

  // False if a block is singular.
  bool factorise(double gamma) {
    return std::ranges::all_of(parts, [&](Part& part) {
      const auto size = static_cast<sunindextype>(part.pivots.size());
      SUNMatCopy(part.jacobian.get(), part.factors.get());
      SUNMatScaleAddI(-gamma, part.factors.get());
      return SUNDlsMat_denseGETRF(SUNDenseMatrix_Cols(part.factors.get()), size, size, part.pivots.data()) ==
             0;
    });
  }

  void solve(std::span<double> values) {
    for (std::size_t at = 0; at < parts.size(); ++at) {
      Part& part = parts[at];
      SUNDlsMat_denseGETRS(SUNDenseMatrix_Cols(part.factors.get()),
                           static_cast<sunindextype>(part.pivots.size()), part.pivots.data(),
                           &values[equations.blocks[at].first]);
    }
  }

 private:
  struct Part {
    Matrix jacobian;
    Matrix factors;
    std::vector<sunindextype> pivots;
  };

  const Equations& equations;
  std::vector<Part> parts;
};

class Bdf final : public Method {
 public:
  Bdf(Network& its_network, const Equations& its_equations)
      : network(its_network),
        equations(its_equations),
        x(make_vector(network.state.states.size())),
        work(make_vector(network.state.states.size())),
        memory(CVodeCreate(CV_BDF, sundials_context())) {
    std::ranges::copy(network.state.states, elements_of(x.get()).begin());
    CVodeSetErrFile(memory.get(), nullptr);
    CVodeInit(memory.get(), &rates, 0, x.get());
    CVodeSetUserData(memory.get(), this);
    CVodeWFtolerances(memory.get(), &weights);
    // A discontinuous rate causes many failed error tests.
    CVodeSetMaxErrTestFails(memory.get(), 50);
    CVodeSetMaxConvFails(memory.get(), 50);
    choose_linear_solver();
  }

  void restart(double) override {
    std::ranges::copy(network.state.states, elements_of(x.get()).begin());
    CVodeReInit(memory.get(), 0, x.get());
    t = 0;
    failures = 0;
  }

  bool keeps_history() const override { return true; }

  double step(double stop) override {
    constexpr int most_stalled = 1000;
    callback.unsolved = nullptr;
    old_t = t;
    CVodeSetStopTime(memory.get(), stop);
    const int status = CVode(memory.get(), stop, x.get(), &t, CV_ONE_STEP);
    callback.throw_if_fatal();
    // The remaining interval is below the resolution of the time.
    if (status == CV_TOO_CLOSE) return t = stop;
    const std::size_t worst = note_error();
    stalled = t > old_t ? 0 : stalled + 1;
    if (status >= 0 && stalled < most_stalled) return t = status == CV_TSTOP_RETURN ? stop : t;
    if (callback.unsolved) std::rethrow_exception(callback.unsolved);
    throw StepTooShort{worst};
  }

  void move_to(double time) override {
    const bool is_inside =
        time < t && CVodeGetDky(memory.get(), std::max(time, old_t), 0, work.get()) == CV_SUCCESS;
    std::ranges::copy(elements_of(is_inside ? work.get() : x.get()), network.state.states.begin());
  }

 private:
  // A dense Jacobian costs the square of the number of states, so many members get GMRES.
  void choose_linear_solver() {
    constexpr std::size_t most_dense = 64;
    const auto size = static_cast<sunindextype>(network.state.states.size());
    if (network.state.states.size() <= most_dense || equations.blocks.size() == 1) {
      matrix.reset(SUNDenseMatrix(size, size, sundials_context()));
      linear.reset(SUNLinSol_Dense(x.get(), matrix.get(), sundials_context()));
      CVodeSetLinearSolver(memory.get(), linear.get(), matrix.get());
      return;
    }
    preconditioner.emplace(equations);
    linear.reset(SUNLinSol_SPGMR(x.get(), SUN_PREC_LEFT, 40, sundials_context()));
    CVodeSetLinearSolver(memory.get(), linear.get(), nullptr);
    CVodeSetPreconditioner(memory.get(), &prepare, &precondition);
  }

  // Gives the state with the greatest error.
  std::size_t note_error() {
    long by_error = 0;
    long by_iteration = 0;
    CVodeGetNumErrTestFails(memory.get(), &by_error);
    CVodeGetNumStepSolveFails(memory.get(), &by_iteration);
    network.integration.rejected += static_cast<std::uint64_t>(by_error + by_iteration - failures);
    failures = by_error + by_iteration;
    CVodeGetEstLocalErrors(memory.get(), work.get());
    const std::span<double> errors = elements_of(work.get());
    for (std::size_t i = 0; i < errors.size(); ++i)
      errors[i] = std::fabs(errors[i]) /
                  (std::fabs(elements_of(x.get())[i]) + equations.absolute[i] / equations.relative[i]);
    const auto worst = std::ranges::max_element(errors);
    network.integration.error = std::max(network.integration.error, *worst);
    return static_cast<std::size_t>(worst - errors.begin());
  }

  static int rates(double time, N_Vector at, N_Vector dxdt, void* data) {
    Bdf& self = *static_cast<Bdf*>(data);
    return self.callback.run([&] { self.equations.rates(NV_DATA_S(at), time, NV_DATA_S(dxdt)); });
  }

  static int weights(N_Vector at, N_Vector result, void* data) {
    const Equations& equations = static_cast<Bdf*>(data)->equations;
    const std::span<const double> states = elements_of(at);
    for (std::size_t i = 0; i < states.size(); ++i)
      elements_of(result)[i] = 1 / (equations.relative[i] * std::fabs(states[i]) + equations.absolute[i]);
    return 0;
  }

  static int prepare(double time, N_Vector at, N_Vector, int may_keep, int* is_new, double gamma,
                     void* data) {
    Bdf& self = *static_cast<Bdf*>(data);
    *is_new = may_keep == 0 ? SUNTRUE : SUNFALSE;
    return self.callback.run([&] {
      BlockPreconditioner& blocks = self.preconditioner.value();
      if (may_keep == 0) blocks.differentiate(time, elements_of(at));
      if (!blocks.factorise(gamma)) throw Unsolved("the Jacobian is singular");
    });
  }

  static int precondition(double, N_Vector, N_Vector, N_Vector given, N_Vector result, double, double, int,
                          void* data) {
    Bdf& self = *static_cast<Bdf*>(data);
    N_VScale(1, given, result);
    return self.callback.run([&] { self.preconditioner.value().solve(elements_of(result)); });
  }

  Network& network;
  const Equations& equations;
  Vector x;
  Vector work;
  Matrix matrix;
  LinearSolver linear;
  std::optional<BlockPreconditioner> preconditioner;
  std::unique_ptr<void, DestroyByAddress<CVodeFree>> memory;
  Callback callback;
  double t = 0;
  double old_t = 0;
  long failures = 0;  // Since the restart.
  int stalled = 0;
};

}  // namespace

std::unique_ptr<Method> make_stiff_method(Network& network, const Equations& equations) {
  return std::make_unique<Bdf>(network, equations);
}

}  // namespace aggsim::solver
