#include "coordinator/hosts/affinity_tuner.hpp"

#include <algorithm>
#include <utility>

namespace aggsim::coordinator {
namespace {

// With fewer or fuller windows than these, the time goes to the model and not to waking up.
constexpr double least_reports_a_second = 1000;
constexpr std::size_t most_signals_a_report = 200;
// One core must be this much faster, since other runs may want the same one.
constexpr double margin = 1.15;
constexpr std::chrono::milliseconds longest_pause{1000};

}  // namespace

void AffinityTuner::change_over() {
  if (together) {
    together.reset();
  } else {
    together.emplace(scratch);
  }
}

void AffinityTuner::end_epoch(Moment now) {
  const double seconds = std::chrono::duration<double>(now - epoch_start).count();
  const double rate = static_cast<double>(routed) / seconds / (together ? margin : 1);
  const bool chatty = static_cast<double>(reports) >= least_reports_a_second * seconds &&
                      routed <= most_signals_a_report * reports;
  if (const std::optional<double> before = std::exchange(rate_before_trial, std::nullopt)) {
    const bool better = rate > *before;
    if (!better) change_over();
    pause = better ? 4 * epoch : std::min(2 * pause, longest_pause);
    next_trial = now + pause;
  } else if (!chatty) {
    together.reset();
  } else if (now >= next_trial && (together || OneCore::makes_a_difference())) {
    rate_before_trial = rate;
    change_over();
  }
  epoch_start = std::chrono::steady_clock::now();
  reports = routed = 0;
}

}  // namespace aggsim::coordinator
