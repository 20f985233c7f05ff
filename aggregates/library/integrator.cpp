#include "aggregates/library/integrator.hpp"

#include <algorithm>
#include <boost/numeric/odeint/stepper/controlled_runge_kutta.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <cmath>
#include <limits>

namespace aggsim::library {
namespace {

namespace odeint = boost::numeric::odeint;
using Stepper = odeint::controlled_runge_kutta<odeint::runge_kutta_dopri5<Integrator::State>>;

// For one step. Errors add up over a run, so these lie well below the 1e-9 that is promised.
constexpr double relative_error = 1e-13;
constexpr double absolute_error = 1e-15;

// The size of `values` if all are finite.
std::size_t first_not_finite(const Integrator::State& values) {
  const auto found = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  return static_cast<std::size_t>(found - values.begin());
}

}  // namespace

struct Integrator::Method {
  Rates rates;
  Stepper stepper{Stepper::error_checker_type(absolute_error, relative_error)};
  double step = std::numeric_limits<double>::infinity();
  State slope, next, next_slope;
};

Integrator::Integrator(Rates rates) : method(std::make_unique<Method>()) { method->rates = std::move(rates); }

Integrator::~Integrator() = default;

std::optional<Integrator::Stuck> Integrator::advance(State& x, double start, double span) {
  auto& [rates, stepper, step, slope, next, next_slope] = *method;
  for (State* buffer : {&slope, &next, &next_slope}) buffer->resize(x.size());
  // Time counts from `start`, so that a late interval is as exact as an early one.
  const auto system = [&f = rates, start](const State& at, State& dxdt, double t) { f(at, dxdt, start + t); };
  // Where a rate jumps, no step meets the tolerance; one too short to show in the time is taken as it is.
  const double shortest = 4 * std::numeric_limits<double>::epsilon() * (start + span);
  system(x, slope, 0);
  double t = 0;
  for (int steps = 0; t < span; ++steps) {
    if (steps == most_steps) return Stuck{Stuck::Cause::too_many_steps, 0, start + t};
    const double tried = std::min(std::max(step, shortest), span - t);
    const bool last = tried == span - t;
    double reached = t;
    double proposed = tried;
    const bool exact =
        stepper.try_step(system, x, slope, reached, next, next_slope, proposed) == odeint::success;
    if (const std::size_t wrong = std::min(first_not_finite(next), first_not_finite(next_slope));
        wrong < x.size()) {
      const std::size_t cause = first_not_finite(slope);
      if (tried <= shortest || cause < x.size()) {
        return Stuck{Stuck::Cause::not_finite, cause < x.size() ? cause : wrong, start + t};
      }
      step = tried / 4;
      continue;
    }
    // A step that the end of the interval cut short says nothing against a longer one.
    step = exact && last ? std::max(step, proposed) : proposed;
    if (!exact && tried > shortest) continue;
    x.swap(next);
    slope.swap(next_slope);
    t = last ? span : t + tried;
  }
  return std::nullopt;
}

}  // namespace aggsim::library
