#pragma once

#include <chrono>
#include <optional>

#include "coordinator/launch/affinity.hpp"

namespace aggsim::coordinator {

// Waking an idle core can cost several times as much as a round trip, so a loop whose hosts only take
// turns is faster on one core. This tries that now and then, and keeps whichever way routes more signals.
class AffinityTuner {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  // `hosts` must outlive it.
  explicit AffinityTuner(const Scratch& hosts) : scratch(hosts) {}

  void note_report(std::size_t signals) {
    ++reports;
    routed += signals;
  }
  // To be called often.
  void review(Moment now) {
    if (now - epoch_start >= epoch) end_epoch(now);
  }

 private:
  static constexpr std::chrono::milliseconds epoch{15};

  void end_epoch(Moment now);
  void change_over();

  const Scratch& scratch;
  std::optional<OneCore> together;
  Moment epoch_start = std::chrono::steady_clock::now();
  std::size_t reports = 0;
  std::size_t routed = 0;
  std::optional<double> rate_before_trial;
  Moment next_trial;
  std::chrono::milliseconds pause = 4 * epoch;
};

}  // namespace aggsim::coordinator
