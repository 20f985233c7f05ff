#include <aggsim/error.hpp>
#include <aggsim/time.hpp>
#include <cmath>

namespace aggsim {

Duration Duration::nearest(long double ns) {
  if (!std::isfinite(ns)) throw Error("a duration must be a finite number");
  if (std::fabs(ns) > static_cast<long double>(max_nanoseconds)) {
    throw Error("a duration cannot pass 1e18 s, the end of model time");
  }
  return from_ns(static_cast<Nanoseconds>(std::rint(ns)));
}

Period::Period(Duration whole_ns, double fraction_of_ns)
    : whole_part(whole_ns), fractional_part(fraction_of_ns) {
  if (whole_ns.ns() < 1 || std::isnan(fraction_of_ns) || fraction_of_ns < 0 || fraction_of_ns > 1) {
    throw Error("a step or period must be at least 1 ns");
  }
}

Period Period::from_ns(long double ns) {
  // 0.1 s is not exact in binary, but it means a whole number of nanoseconds.
  const Duration rounded = Duration::nearest(ns);
  if (std::fabs(ns - static_cast<long double>(rounded.ns())) <= ns * 0x1p-52L) return {rounded};
  const long double whole = std::floor(ns);
  return {Duration::nearest(whole), static_cast<double>(ns - whole)};
}

Time Period::at(Nanoseconds k) const {
  const Nanoseconds whole = k * whole_part.ns();
  if (fractional_part == 0) return Time::from_ns(whole);
  return Time::from_ns(whole) + Duration::nearest(static_cast<long double>(k) * fractional_part);
}

Nanoseconds Period::first_from(Time time) const {
  if (fractional_part == 0) return (time.ns() + whole_part.ns() - 1) / whole_part.ns();
  const long double length = static_cast<long double>(whole_part.ns()) + fractional_part;
  auto k = static_cast<Nanoseconds>(static_cast<long double>(time.ns()) / length);
  while (k > 0 && at(k - 1) >= time) --k;
  while (at(k) < time) ++k;
  return k;
}

}  // namespace aggsim
