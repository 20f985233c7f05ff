#pragma once

#include <aggsim/time.hpp>
#include <optional>
#include <string>

namespace aggsim {

// What a bare number means as a duration, and the unit of results.
class Unit {
 public:
  Unit() = default;
  explicit Unit(Duration one) : length(one), ns(to_double(one.ns())) {}

  Duration one() const { return length; }
  double nanoseconds() const { return ns; }
  double count(Duration duration) const { return to_double(duration.ns()) / ns; }
  double count(Time time) const { return count(time.since_start()); }

  // So many units, rounded to the nearest nanosecond. Throws Error if that is not finite or too long.
  Duration times(double units) const {
    // Adding 2^52 rounds to a whole number, without a library call.
    constexpr double rounder = 0x1p52;
    const double product = units * ns;
    if (product >= 0 && product < rounder) {
      return Duration::from_ns(static_cast<std::int64_t>((product + rounder) - rounder));
    }
    return times_exactly(units);
  }
  Duration times_exactly(long double units) const;

  // "min" for a unit of one minute, "15 min" for one of fifteen.
  std::string name() const;
  // "477.2 min".
  std::string show(Duration duration) const;
  std::string show(Time time) const { return show(time.since_start()); }

  friend bool operator==(const Unit&, const Unit&) = default;

 private:
  Duration length = std::chrono::seconds(1);
  double ns = 1e9;
};

// Real time at model time 0. There are no time zones: every day has 24 hours.
struct Origin {
  Duration since_epoch;  // From 1970-01-01 00:00, or from midnight if there is no date.
  bool has_date = false;
};

// The top model's clock, which rules every aggregate.
struct Clock {
  Unit unit;
  std::optional<Origin> origin;
  std::optional<Time> until;
  Time warmup;
  std::uint32_t max_microsteps = 100'000;
};

}  // namespace aggsim
