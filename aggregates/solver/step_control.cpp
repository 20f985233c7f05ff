#include "aggregates/solver/step_control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace aggsim::solver {

StepControl::StepControl(Network& its_network, Coupling& its_coupling, Period its_period,
                         std::optional<double> its_tolerance)
    : network(its_network), coupling(its_coupling), period(its_period), wanted_tolerance(its_tolerance) {
  for (Member* member : network.members) {
    const auto* stepper = dynamic_cast<const Stepper*>(member);
    if (member->has_events)
      (stepper != nullptr && stepper->returns_early ? returning_early : with_events).push_back(member);
  }
  // A first step of a whole period could sample an oscillation at the same phase each time (aliasing).
  network.state.next_step = Duration::from_ns(period.whole().ns() / 100 + 2);
}

bool StepControl::has_event(const std::vector<Member*>& members) {
  return std::ranges::any_of(members, [&](Member* member) { return network.would_react(*member); });
}

// A trial step, made of two half steps if there is a tolerance. If an event lies before `end`, returns the
// best estimate of its time.
std::optional<Time> StepControl::trial(Time end, Events events) {
  const Time middle = Time::from_ns((network.state.time.ns() + end.ns()) / 2);
  for (const Time stop : {wanted_tolerance ? middle : end, end}) {
    if (stop == network.state.time) continue;
    if (const std::optional<Time> event = coupling.step(stop, events)) return event;
    if (events == Events::stop && (has_event(with_events) || (stop < end && has_event(returning_early))))
      return stop;
  }
  return std::nullopt;
}

// Steps to `end`, or to the first event, whose time it then gives. The state before must have been saved.
std::optional<Time> StepControl::locate(Time end, Events events) {
  constexpr Duration nanosecond = Duration::from_ns(1);
  // A trial's estimate is often exact, so it is tried first. After that, bisection guarantees convergence.
  constexpr int guided_trials = 3;
  Time without = network.state.time;
  std::optional<Time> guess = trial(end, events);
  if (!guess) return events == Events::stop && has_event(returning_early) ? std::optional(end) : std::nullopt;
  for (int count = 0; end - without > nanosecond; ++count) {
    const Time probe = count < guided_trials ? std::clamp(guess.value_or(without), without + nanosecond,
                                                          Time::from_ns(end.ns() - 1))
                                             : Time::from_ns((without.ns() + end.ns()) / 2);
    network.restore(Saved::step);
    guess = trial(probe, events);
    if (!guess && has_event(returning_early)) return probe;
    (guess ? end : without) = probe;
  }
  network.restore(Saved::step);
  trial(end, Events::ignore);
  return end;
}

// The greatest error, as a fraction of what is allowed. Makes its member the network's active one.
double StepControl::error_against_coarse(double tolerance, Duration length) {
  // A discrete value has changed somewhere in the step, but shows that only at its end.
  const double late_share = to_double(length.ns() - 2 * shortest) / to_double(period.whole().ns());
  double worst = 0;
  for (std::size_t slot = 0; slot < coarse.size(); ++slot) {
    const auto& [variable, part] = network.slots[slot];
    const double value = network.state.values[slot];
    if (!variable->continuous && !coupling.is_integrated(slot)) continue;
    const double difference = variable->continuous ? std::fabs(value - coarse[slot])
                                                   : std::fabs(value - at_start[slot]) * late_share;
    const double error = difference / (tolerance * (std::fabs(value) + variable->nominal));
    if (std::isnan(error) || error <= worst) continue;
    worst = error;
    network.active = network.parts[part].member;
  }
  return worst;
}

// Step doubling: the difference between one step and two of half its length is taken for the error of the
// two.
bool StepControl::controlled_step(Time limit, Events events, double tolerance) {
  const Time start = network.state.time;
  network.save(Saved::step);
  at_start = network.state.values;
  for (Duration size = network.state.next_step;; network.restore(Saved::step)) {
    // A last step that is much shorter than the others would be wasted.
    const Duration rest = limit - start;
    Time end =
        rest <= size ? limit : start + (rest < 2 * size ? Duration::from_ns((rest.ns() + 1) / 2) : size);
    std::optional<Time> event;
    double error = std::numeric_limits<double>::infinity();
    try {
      const bool is_whole = !coupling.step(end, events);
      coarse = network.state.values;
      network.restore(Saved::step);
      event = locate(end, events);
      if (event.value_or(end) < end || !is_whole) {
        end = event.value_or(end);
        network.restore(Saved::step);
        coupling.step(end, Events::ignore);
        coarse = network.state.values;
        network.restore(Saved::step);
        trial(end, Events::ignore);
      }
      error = error_against_coarse(tolerance, end - start);
    } catch (const Unsolved&) {
      if ((end - start).ns() <= shortest) throw;
    }
    const double factor = std::clamp(0.85 / std::cbrt(error + 1e-12), 0.2, 4.0);
    const Duration proposed =
        Duration::nearest(std::max(to_double((end - start).ns()) * factor, double{shortest}));
    if (error <= 1) {
      // A truncated step is no reason to reduce the step size.
      network.state.next_step =
          std::min(factor >= 1 ? std::max(size, proposed) : proposed, 2 * period.whole());
      network.coupling.error = std::max(network.coupling.error, error * tolerance);
      return event.has_value();
    }
    ++network.coupling.rejected;
    if ((end - start).ns() <= shortest) {
      throw Error(fmt::format(
          "its outputs make the step shrink to nothing at {}; raise \"tolerance\", or remove it if "
          "they are random or jump",
          network.unit.show(start)));
    }
    size = proposed;
  }
}

bool StepControl::step(Time limit, Events events) {
  ++network.coupling.steps;
  if (network.state.time - counted_from >= period.whole()) {
    counted_from = network.state.time;
    steps = 0;
  }
  if (++steps > Continuous::most_steps) {
    throw Error(
        fmt::format("the solver took {} steps within one period and reached only {}; raise \"tolerance\"",
                    Continuous::most_steps, network.unit.show(network.state.time)));
  }
  if (wanted_tolerance) return controlled_step(limit, events, *wanted_tolerance);
  if (events == Events::stop) network.save(Saved::step);
  const bool ends_at_event =
      (events == Events::stop ? locate(limit, events) : coupling.step(limit, events)).has_value();
  network.coupling.error = std::max(network.coupling.error, coupling.deviation());
  return ends_at_event;
}

}  // namespace aggsim::solver
