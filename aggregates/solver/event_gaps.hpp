#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <optional>
#include <utility>

namespace aggsim::solver {

// Tells from the times of one event that it piles up, so that a run would never get past some time.
class EventGaps {
 public:
  void note(Time time) {
    const std::optional<Time> before = std::exchange(last, time);
    if (!before) return;
    previous = std::exchange(gap, to_double((time - *before).ns()));
    shrinking = gap < previous ? shrinking + 1 : 1;
    rapid = gap < 1000 ? rapid + 1 : 0;
  }

  // Zeno behaviour: ten ever shorter gaps, the last under 1e-6 of the period.
  bool pile_up(Period period) const { return shrinking >= 10 && gap < least(period); }
  // The gaps shrank so fast that the next but one would be too short to be seen, and the next is overdue.
  bool have_vanished(Time time, Period period) const {
    return shrinking >= 2 && to_double((time - last.value_or(time)).ns()) > gap &&
           gap * (gap / previous) * (gap / previous) < std::max(least(period), 100.0);
  }
  // Chattering: 10,000 gaps in a row under a microsecond, and under 1e-3 of the period.
  bool chatter(Period period) const { return rapid >= 10'000 && gap < 1000 * least(period); }

 private:
  static double least(Period period) { return 1e-6 * to_double(period.whole().ns()); }

  std::optional<Time> last;
  double gap = 0;  // In nanoseconds.
  double previous = 0;
  int shrinking = 0;
  int rapid = 0;
};

}  // namespace aggsim::solver
