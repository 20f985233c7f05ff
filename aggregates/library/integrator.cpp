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

// While all states have stayed below this, the absolute error may be too large a part of them.
constexpr double tiny = 1e-3;
// Of such states, the part that the absolute error may cost before it is scaled down.
constexpr double tolerated_loss = 1e-10;

// The size of `values` if all are finite.
std::size_t first_not_finite(const Integrator::State& values) {
  const auto found = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
  return static_cast<std::size_t>(found - values.begin());
}

Stepper stepper_for(double scale) {
  return {Stepper::error_checker_type(absolute_error * scale, relative_error)};
}

}  // namespace

// The method with its step size, for one way of setting the absolute error.
class StepControl {
 public:
  // If `scaled`, the absolute error is in proportion to the largest state so far.
  explicit StepControl(bool scaled) : scale(scaled ? 1e-280 : 1) {}

  std::optional<Integrator::Stuck> advance(const Integrator::Rates& rates, Integrator::State& x, double start,
                                           double span);
  // The largest state so far, or at least 1.
  double peak() const { return largest; }

 private:
  void note(const Integrator::State& x) {
    if (largest >= 1) return;
    for (const double value : x) largest = std::max(largest, std::fabs(value));
    if (largest > 2 * scale) stepper = stepper_for(scale = std::min(largest, 1.0));
  }

  double scale;
  double largest = 0;
  Stepper stepper = stepper_for(scale);
  double step = std::numeric_limits<double>::infinity();
  Integrator::State slope, next, next_slope;
};

std::optional<Integrator::Stuck> StepControl::advance(const Integrator::Rates& rates, Integrator::State& x,
                                                      double start, double span) {
  using State = Integrator::State;
  using Stuck = Integrator::Stuck;
  note(x);
  for (State* buffer : {&slope, &next, &next_slope}) buffer->resize(x.size());
  // Time counts from `start`, so that a late interval is as exact as an early one.
  const auto system = [&rates, start](const State& at, State& dxdt, double t) { rates(at, dxdt, start + t); };
  // Where a rate jumps, no step meets the tolerance; one too short to show in the time is taken as it is.
  const double shortest = 4 * std::numeric_limits<double>::epsilon() * (start + span);
  system(x, slope, 0);
  double t = 0;
  for (int steps = 0; t < span; ++steps) {
    if (steps == Integrator::most_steps) return Stuck{Stuck::Cause::too_many_steps, 0, start + t};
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
    note(x);
    t = last ? span : t + tried;
  }
  return std::nullopt;
}

// Tiny states are solved both ways until the results part. So the scaled error, which can take many more
// steps, changes only results that the usual one gets wrong.
struct Integrator::Method {
  enum class Choice { open, usual, scaled };

  Rates rates;
  Choice choice = Choice::open;
  StepControl usual{false};
  StepControl scaled{true};
  double loss = 0;
};

Integrator::Integrator(Rates rates) : method(std::make_unique<Method>()) { method->rates = std::move(rates); }

Integrator::~Integrator() = default;

std::optional<Integrator::Stuck> Integrator::advance(State& x, double start, double span) {
  auto& [rates, choice, usual, scaled, loss] = *method;
  if (choice != Method::Choice::open)
    return (choice == Method::Choice::usual ? usual : scaled).advance(rates, x, start, span);
  State finer = x;
  const std::optional<Stuck> stuck = usual.advance(rates, x, start, span);
  if (stuck || usual.peak() >= tiny || scaled.advance(rates, finer, start, span)) {
    choice = Method::Choice::usual;
    return stuck;
  }
  for (std::size_t i = 0; i < x.size(); ++i) loss += std::fabs(x[i] - finer[i]);
  if (loss > tolerated_loss * scaled.peak()) {
    choice = Method::Choice::scaled;
    x = finer;
  }
  return std::nullopt;
}

}  // namespace aggsim::library
