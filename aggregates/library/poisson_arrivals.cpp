#include "aggregates/library/poisson_arrivals.hpp"

#include <cmath>

namespace aggsim::library {
namespace {

constexpr auto end_of_time = static_cast<long double>(max_nanoseconds);

long double exact(Time time) { return static_cast<long double>(time.ns()); }
long double exact(Period period) { return static_cast<long double>(period.whole().ns()) + period.fraction(); }

}  // namespace

PoissonArrivals::PoissonArrivals(const std::vector<Point>& rates, std::optional<Period> repeat, Unit unit,
                                 RandomStream stream)
    : period(repeat), random(stream) {
  for (std::size_t i = 0; i < rates.size(); ++i) {
    // The last rate holds until the first one comes round again.
    const long double last_end = period ? exact(*period) + exact(rates[0].time) : end_of_time;
    const long double end = i + 1 < rates.size() ? exact(rates[i + 1].time) : last_end;
    const Stretch stretch{rates[i].time, std::max(0.0L, end - exact(rates[i].time)),
                          rates[i].value / static_cast<long double>(unit.one().ns())};
    stretches.push_back(stretch);
    expected_a_cycle += stretch.length * stretch.rate;
  }
}

std::optional<Time> PoissonArrivals::next() {
  long double expected = random.exponential(1);
  for (;; ++current, elapsed = 0) {
    if (current == stretches.size() && !skip_cycles(expected)) return std::nullopt;
    const Stretch& stretch = stretches[current];
    const long double left = (stretch.length - elapsed) * stretch.rate;
    if (expected < left) {
      elapsed += expected / stretch.rate;
      return (period ? period->at(cycle) : Time()) + stretch.start.since_start() + Duration::nearest(elapsed);
    }
    expected -= left;
  }
}

// Moves to the start of the cycle in which `expected` runs out. False if there is none.
bool PoissonArrivals::skip_cycles(long double& expected) {
  if (!period || expected_a_cycle == 0) return false;
  const long double empty_cycles = std::floor(expected / expected_a_cycle);
  if ((static_cast<long double>(cycle) + empty_cycles + 3) * exact(*period) > end_of_time) return false;
  expected = std::fmod(expected, expected_a_cycle);
  cycle += static_cast<Nanoseconds>(empty_cycles) + 1;
  current = 0;
  return true;
}

}  // namespace aggsim::library
