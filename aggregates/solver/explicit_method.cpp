#include <algorithm>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <cmath>

#include "aggregates/solver/method.hpp"

namespace aggsim::solver {
namespace {

class DormandPrince final : public Method {
 public:
  DormandPrince(Network& its_network, const Equations& its_equations)
      : network(its_network), equations(its_equations) {
    for (Values* values : {&x, &slope, &old_x, &old_slope, &errors})
      values->resize(network.state.states.size());
  }

  void restart(double now) override {
    origin = now;
    t = 0;
    x = network.state.states;
    equations.rates(x.data(), 0, slope.data());
  }

  bool keeps_history() const override { return false; }

  double step(double stop) override {
    // Where a rate is discontinuous no step meets the tolerance, so a step too short to change the time is
    // accepted.
    constexpr int most_inexact = 1000;
    const double shortest = 4 * std::numeric_limits<double>::epsilon() * (origin + stop);
    double& size = network.state.integration_step;
    x.swap(old_x);
    slope.swap(old_slope);
    for (old_t = t;; ++network.integration.rejected) {
      const double tried = std::min(std::max(size, shortest), stop - t);
      const bool is_last = tried == stop - t;
      const auto [state, error] = attempt(tried, tried <= shortest);
      const double proposed = tried * std::clamp(0.9 * std::pow(error + 1e-10, -0.2), 0.2, 5.0);
      // A step that `stop` truncated is no reason to reduce the step size.
      size = error <= 1 && is_last && std::isfinite(size) ? std::max(size, proposed) : proposed;
      if (error > 1 && tried > shortest) continue;
      inexact = error > 1 ? inexact + 1 : 0;
      if (inexact > most_inexact || std::isinf(error)) throw StepTooShort{state};
      if (error <= 1)
        network.integration.error = std::max(network.integration.error, error * equations.relative[state]);
      return t = is_last ? stop : t + tried;
    }
  }

  void move_to(double time) override {
    if (time >= t) {
      std::ranges::copy(x, network.state.states.begin());
    } else {
      stepper.calc_state(std::max(time, old_t), network.state.states, old_x, old_slope, old_t, x, slope, t);
    }
  }

 private:
  using Values = std::vector<double>;

  // The state with the greatest error, and that as a fraction of its tolerance.
  std::pair<std::size_t, double> attempt(double length, bool is_shortest) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    const auto system = [&](const Values& at, Values& dxdt, double time) {
      equations.rates(at.data(), time, dxdt.data());
    };
    try {
      stepper.do_step(system, old_x, old_slope, old_t, x, slope, length, errors);
    } catch (const Unsolved&) {
      if (is_shortest) throw;
      return {0, infinite};
    }
    std::pair<std::size_t, double> worst;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!std::isfinite(x[i]) || !std::isfinite(errors[i])) return {i, infinite};
      const double size = std::max(std::fabs(x[i]), std::fabs(old_x[i]));
      const double error = std::fabs(errors[i]) / (equations.relative[i] * size + equations.absolute[i]);
      if (error > worst.second) worst = {i, error};
    }
    return worst;
  }

  Network& network;
  const Equations& equations;
  boost::numeric::odeint::runge_kutta_dopri5<Values> stepper;
  double origin = 0;
  double t = 0;
  double old_t = 0;
  Values x, slope, old_x, old_slope, errors;
  int inexact = 0;  // Consecutive steps accepted above the tolerance.
};

}  // namespace

std::unique_ptr<Method> make_explicit_method(Network& network, const Equations& equations) {
  return std::make_unique<DormandPrince>(network, equations);
}

}  // namespace aggsim::solver
