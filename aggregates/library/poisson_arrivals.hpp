#pragma once

#include <aggsim/random_stream.hpp>

#include "aggregates/library/profile.hpp"

namespace aggsim::library {

// A Poisson process whose rate changes at given times. It takes one draw an arrival, however the rate
// varies: the draw is an amount of expected arrivals, which the stretches of each rate use up in turn.
class PoissonArrivals {
 public:
  // `rates` are in order of time, per clock unit, and not negative. The rate is 0 before the first.
  PoissonArrivals(const std::vector<Point>& rates, std::optional<Period> repeat, Unit unit,
                  RandomStream stream);

  // Nothing if there are no more before the end of model time.
  std::optional<Time> next();

 private:
  struct Stretch {
    Time start;          // Within a cycle.
    long double length;  // In nanoseconds.
    long double rate;    // Per nanosecond.
  };

  bool skip_cycles(long double& expected);

  std::vector<Stretch> stretches;
  std::optional<Period> period;
  long double expected_a_cycle = 0;
  RandomStream random;
  Nanoseconds cycle = 0;
  std::size_t current = 0;
  long double elapsed = 0;  // Within the current stretch.
};

}  // namespace aggsim::library
