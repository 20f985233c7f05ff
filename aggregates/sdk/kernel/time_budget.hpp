#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

namespace aggsim::kernel {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

// The wall time that a window may take. Reading the clock costs as much as an event, so the gap between
// readings grows while the work is cheap.
class TimeBudget {
 public:
  explicit TimeBudget(double seconds = 0) : allowed(seconds) {}

  // `work` is a running count of tags and inputs served.
  void update(std::uint64_t work) {
    if (work < next_reading) return;
    const double before = std::exchange(reading, watch.seconds());
    gap = reading - before < 50e-6 ? std::min<std::uint64_t>(2 * gap, 2048)
                                   : std::max<std::uint64_t>(gap / 4, 1);
    next_reading = work + gap;
  }
  std::uint64_t due_at() const { return next_reading; }
  // As of the last reading.
  double used() const { return reading; }
  bool spent() const { return reading >= allowed; }
  bool spent_since(double earlier) const { return reading - earlier >= allowed; }
  double total() const { return watch.seconds(); }

 private:
  Stopwatch watch;
  double allowed;
  double reading = 0;
  std::uint64_t gap = 1;
  std::uint64_t next_reading = 0;
};

}  // namespace aggsim::kernel
