#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <limits>
#include <utility>

namespace aggsim::solver {

// Detects Zeno behaviour and chattering from the times of one event. Either would keep a run from getting
// past some time.
class EventGaps {
 public:
  void note(Time time) {
    previous = std::exchange(gap, to_double((time - std::exchange(last, time)).ns()));
    shrinking = gap < previous ? shrinking + 1 : 1;
    rapid = gap < 1000 ? rapid + 1 : 0;
  }
  // Its condition has turned false again.
  void note_release(Time time) { held = to_double((time - last).ns()); }

  // Zeno behaviour: ten ever shorter gaps, the last under 1e-6 of the period.
  bool pile_up(Period period) const { return shrinking >= 10 && gap < least(period); }
  // Zeno behaviour too, with gaps that fell below the 1 ns resolution before there were ten: the event's
  // reset used to make its condition false at once, and no longer does.
  bool have_vanished(Time time, Period period) const {
    return shrinking >= 2 && held < 1e5 && to_double((time - last).ns()) > gap &&
           gap * (gap / previous) * (gap / previous) < least(period);
  }
  // Chattering: 10,000 gaps in a row under a microsecond, and under 1e-3 of the period.
  bool chatter(Period period) const { return rapid >= 10'000 && gap < 1e-3 * to_double(period.whole().ns()); }

 private:
  // Under a microsecond, rounding hides that gaps shrink.
  static double least(Period period) {
    const double length = to_double(period.whole().ns());
    return std::max(1e-6 * length, std::min(1000.0, 1e-2 * length));
  }

  Time last;
  double held = std::numeric_limits<double>::infinity();
  double gap = 0;  // In nanoseconds.
  double previous = 0;
  int shrinking = 0;
  int rapid = 0;
};

}  // namespace aggsim::solver
