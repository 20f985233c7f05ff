#include "coordinator/recovery/crash_locator.hpp"

#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

// Each step costs a round trip. A kill seldom comes again, so it gets few. A crash gets more than the fastest
// host serves within a window's budget of time.
constexpr std::uint32_t few_steps = 1000;
constexpr std::uint32_t many_steps = 1'000'000;
// A host that has survived so many windows has passed the place where it died.
constexpr std::uint32_t windows_to_pass = 4;

}  // namespace

void CrashLocator::prepare(v1::Advance& window, Tag next) {
  from = next;
  if (const v1::Signals& inputs = window.inputs(); !inputs.sizes().empty()) {
    v1::Tag first;
    first.set_seconds(inputs.seconds(0));
    first.set_nanos(inputs.nanos(0));
    first.set_microstep(inputs.microsteps(0));
    from = std::min(from, wire::read(first));
  }
  limit = std::max(wire::read(window.horizon()), wire::read(window.open_horizon()));
  if (from >= suspect_end) steps_left = 0;
  if (steps_left == 0) return;
  limit = std::min(limit, from.next_microstep());
  wire::write(limit, *window.mutable_horizon());
  window.clear_open_horizon();
}

void CrashLocator::note_report(Tag next) {
  if (steps_left > 0) {
    --steps_left;
    return;
  }
  if (next < limit) span_of_budget = next.time() - from.time();
  if (++wide_windows_survived == windows_to_pass) unlocated_deaths = 0;
}

void CrashLocator::note_death(v1::Envelope::BodyCase request, bool from_outside, bool last_try) {
  const bool in_window = request == v1::Envelope::kAdvance;
  if (in_window && limit > from.next_microstep()) {
    last_place.reset();
    wide_windows_survived = 0;
    ++unlocated_deaths;
    steps_left = !from_outside || last_try || unlocated_deaths > 2 ? many_steps : few_steps;
    suspect_end = limit;
    if (span_of_budget && unlocated_deaths == 1 && !last_try) {
      const Duration twice = *span_of_budget + *span_of_budget;
      suspect_end = std::min(limit, Tag::end_of(from.time() + twice + twice));
    }
    return;
  }
  const Place here{request, in_window ? std::optional(from) : std::nullopt};
  deaths_there = last_place == here ? deaths_there + 1 : 1;
  last_place = here;
  // Two kills may well fall into one long event, and any number into a slow start.
  repeated = from_outside ? deaths_there > 2 && request != v1::Envelope::kSetup : deaths_there > 1;
  if (!in_window) return;
  steps_left = std::max(steps_left, 1U);
  suspect_end = std::max(suspect_end, limit);
}

}  // namespace aggsim::coordinator
