#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <chrono>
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

// A window's machine time. Reading the wall clock costs as much as an event, so it is read more rarely
// the cheaper the work proves.
class TimeBudget {
 public:
  explicit TimeBudget(double seconds = 0) : allowed(seconds) {}

  // `work` counts tags and inputs, from any start.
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

// How much model time the stages are each served for in turn. It should be enough for a stage to do some
// hundreds of things while it is in the processor's cache, and little enough that what it sends fits there.
class SliceWidth {
 public:
  explicit SliceWidth(std::size_t stages = 1)
      : most(std::clamp<std::uint64_t>((4 << 20) / std::max<std::size_t>(stages, 1), 32, 512)) {}

  // A stage that has done this much in one slice cuts the slice short.
  std::uint64_t quota() const { return most; }
  Tag end_from(Tag start) const { return Tag(start.time() + width); }

  void note_cut(Duration covered) {
    width = std::max({covered, Duration::from_ns(width.ns() / 4), Duration::from_ns(1)});
  }
  // `busiest` is the most that a stage did in a slice of the full width.
  void note_full(std::uint64_t busiest) {
    if (2 * busiest < most) width = std::min(2 * width, Duration::from_ns(max_nanoseconds));
  }

 private:
  Duration width = Duration::from_ns(1);
  std::uint64_t most;
};

}  // namespace aggsim::kernel
