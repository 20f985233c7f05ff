#include "coordinator/conform/trial_result.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>

namespace aggsim::coordinator::conform {
namespace {

// To the nanosecond, since two times may differ by no more.
std::string show(const TrialResult::Sent& signal) {
  const Nanoseconds ns = signal.tag.time().ns();
  std::string fraction = fmt::format(".{:09}", ns % nanoseconds_per_second);
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return fmt::format("{} on {} at {}{} s (microstep {})", signal.value, quote(signal.port),
                     ns / nanoseconds_per_second, fraction, signal.tag.microstep());
}

std::string show(const std::string& result) { return result; }

template <class Item>
std::string first_difference(const std::vector<Item>& now, const std::vector<Item>& before, const char* did,
                             const char* had_done) {
  const auto [one, other] = std::ranges::mismatch(now, before);
  if (one == now.end() && other == before.end()) return "";
  return fmt::format("{} {}, where in the first run it had {} {}", did,
                     one == now.end() ? "nothing more" : show(*one), had_done,
                     other == before.end() ? "nothing more" : show(*other));
}

}  // namespace

std::string difference(const TrialResult& now, const TrialResult& before) {
  const std::string in_signals = first_difference(now.signals, before.signals, "sent", "sent");
  return in_signals.empty() ? first_difference(now.results, before.results, "gave", "given") : in_signals;
}

}  // namespace aggsim::coordinator::conform
