#include "aggregates/fmu/own_time.hpp"

#include <fmt/format.h>

#include <cmath>

namespace aggsim::fmu {
namespace {

double length_in(const TimeUnit& unit, Period period) {
  const long double ns = static_cast<long double>(period.whole().ns()) + period.fraction();
  return static_cast<double>(ns / (unit.seconds * 1e9));
}

bool is_multiple(double length, double part) {
  const double count = length / part;
  return std::fabs(count - std::round(count)) <= 1e-6 * std::min(count, 1.0);
}

// How far a sum of equal steps may stray from the true time.
double drift_allowed(double length) { return std::min(1e-10, 1e-6 * length); }

}  // namespace

void warn_of_unsuited_period(Aggregate& owner, Period period, const Description& description) {
  const std::optional<double>& internal = description.internal_step;
  if (!internal || is_multiple(length_in(description.time_unit, period), *internal)) return;
  owner.warn(fmt::format(
      "\"period\" is no multiple of the FMU's fixedInternalStepSize, {} {}, so its outputs belong to other "
      "times than those at which they are sent; make it one",
      *internal, description.time_unit.name));
}

std::optional<Period> choose_period(Aggregate& owner, const Param<Period>& period,
                                    const Description& description) {
  const TimeUnit& unit = description.time_unit;
  const std::optional<double>& internal = description.internal_step;
  if (period.has_value()) {
    warn_of_unsuited_period(owner, period(), description);
    return period();
  }
  double suggested = description.suggested_step.value_or(0);
  if (internal && (suggested <= 0 || !is_multiple(suggested, *internal)))
    suggested = std::max(1.0, std::ceil(suggested / *internal)) * *internal;
  const long double seconds = static_cast<long double>(suggested) * unit.seconds;
  if (seconds >= 1e-9 && seconds < 1e18) return Period(std::chrono::duration<long double>(seconds));
  if (!period.given())
    period.refuse("is missing, and the FMU suggests none; give the length of a step, like 0.1 s");
  return std::nullopt;
}

OwnTime::OwnTime(const Description& description, Period step, double start_time)
    : unit(&description.time_unit),
      period(step),
      start(start_time),
      unit_ns(description.time_unit.seconds * 1e9),
      point(start_time) {
  if (!description.variable_step) fixed_length = length_in(description.time_unit, period);
}

std::optional<Time> OwnTime::model_time(double own, double rounding) const {
  if (own == no_time) return std::nullopt;
  const long double ns = std::floor((static_cast<long double>(own) - start) * unit_ns + rounding);
  if (std::isnan(ns) || ns > static_cast<long double>(max_nanoseconds)) return std::nullopt;
  return Time(Duration::nearest(std::max(ns, 0.0L)));
}

void OwnTime::warn_of_late_stop(Aggregate& owner, double own) const {
  owner.warn(fmt::format("the FMU asked to stop at {:.9g} {}, and the run went on to the end of that step",
                         own, unit->name));
}

void OwnTime::warn_of_early_end(Aggregate& owner) const {
  owner.warn(
      fmt::format("the FMU takes steps of one length only, so its last was at {}", owner.unit().show(done)));
}

Span OwnTime::span(const std::optional<Time>& until) const {
  if (!until) return {start};
  // The last step must not pass the stop by the rounding of its sum.
  const bool sums_exactly =
      !fixed_length || (std::fmod(*fixed_length, 0x1p-20) == 0 && std::fmod(start, 0x1p-20) == 0);
  const double stop = at(*until);
  return {start, sums_exactly ? stop : std::nextafter(stop + 2 * drift_allowed(*fixed_length), INFINITY)};
}

std::optional<OwnTime::Step> OwnTime::step_towards(Time time) {
  const double from = at(done);
  if (!fixed_length) {
    if (std::exchange(done, time) == time) return std::nullopt;
    return Step{from, at(time) - from};
  }
  if (period.at(steps + 1) > time) return std::nullopt;
  // The standard has each step start where the last one ended. Rounding must not add up for ever, though.
  const double exact = start + to_double(steps) * *fixed_length;
  if (std::fabs(point - exact) > drift_allowed(*fixed_length)) point = exact;
  done = period.at(++steps);
  return Step{std::exchange(point, point + *fixed_length), *fixed_length};
}

}  // namespace aggsim::fmu
