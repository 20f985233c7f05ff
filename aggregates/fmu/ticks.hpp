#pragma once

#include "aggregates/fmu/description.hpp"

namespace aggsim::fmu {

// When one of an FMU's time-based clocks is to be activated. Times are the FMU's own.
class Ticks {
 public:
  explicit Ticks(const InputClock& described) : clock(&described) {}

  bool is_periodic() const { return clock->kind <= InputClock::Kind::tunable; }
  // Whether the FMU may have a new interval, at an event in which the clock was activated or not.
  bool asks_at_event(bool activated) const {
    using enum InputClock::Kind;
    return clock->kind == countdown ||
           (activated && (clock->kind == changing || (clock->kind == tunable && !clock->interval)));
  }

  void repeat(double first, double every) { *this = Ticks(*clock, first, every); }
  void once(double time) { repeat(time, no_time); }
  double next() const { return made == 0 ? origin : origin + static_cast<double>(made) * interval; }
  void advance() { ++made; }

  const InputClock* clock;

 private:
  Ticks(const InputClock& described, double first, double every)
      : clock(&described), origin(first), interval(every) {}

  double origin = no_time;
  double interval = no_time;
  std::uint64_t made = 0;
};

}  // namespace aggsim::fmu
