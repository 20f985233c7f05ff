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
                             const char* had_done, const std::string& when) {
  const auto [one, other] = std::ranges::mismatch(now, before);
  if (one == now.end() && other == before.end()) return "";
  return fmt::format("{} {}, where {} it had {} {}", did, one == now.end() ? "nothing more" : show(*one),
                     when, had_done, other == before.end() ? "nothing more" : show(*other));
}

}  // namespace

std::string difference(const TrialResult& now, const TrialResult& before, const std::string& when) {
  std::string text = first_difference(now.signals, before.signals, "sent", "sent", when);
  if (text.empty()) text = first_difference(now.statistics, before.statistics, "gave", "given", when);
  return text.empty() ? first_difference(now.counts, before.counts, "gave", "given", when) : text;
}

}  // namespace aggsim::coordinator::conform
