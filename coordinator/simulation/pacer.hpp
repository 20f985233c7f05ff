#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>

namespace aggsim::coordinator {

// Ties model time to the wall clock, from the moment at which this is made.
class Pacer {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  explicit Pacer(double model_seconds_a_second, Time from = {})
      : factor(model_seconds_a_second), first(from) {}

  // The latest model time that may be served.
  Time reached(Moment now) const {
    return first + Duration::nearest(std::min(elapsed(now) * factor * 1e9, to_double(max_nanoseconds) / 2));
  }
  // How long until `time` may be served, but no more than a second.
  std::chrono::milliseconds wait_for(Time time, Moment now) const {
    return std::chrono::milliseconds(
        static_cast<int>(std::ceil(1000 * std::clamp(-lag(time, now), 0.0, 1.0))));
  }
  // Notes that `time` is still to be served.
  void note_unserved(Time time, Moment now) { worst = std::max(worst, lag(time, now)); }
  double worst_lag() const { return worst; }

 private:
  double elapsed(Moment now) const { return std::chrono::duration<double>(now - start).count(); }
  double lag(Time time, Moment now) const { return elapsed(now) - (time - first).seconds() / factor; }

  double factor;
  Time first;
  Moment start = std::chrono::steady_clock::now();
  double worst = 0;
};

}  // namespace aggsim::coordinator
