#pragma once

#include <aggsim/time.hpp>
#include <algorithm>

namespace aggsim::kernel {

// A clock that moves in whole steps (rule 6), and counts the events and inputs that this postpones.
class FixedStepClock {
 public:
  explicit FixedStepClock(Period gap) : period(gap), upcoming(gap.at(1)) {}

  // The tag at which something due at `tag` is served. `tag` must not be before the current step.
  Tag round(Tag tag) const {
    if (tag.time() == present || tag.is_never()) return tag;
    const Time step = tag.time() <= upcoming ? upcoming : period.at(period.first_from(tag.time()));
    return step == tag.time() ? tag : Tag(step);
  }
  Tag next_step() const { return Tag(upcoming); }

  void move_to(Time step) {
    if (step == present) return;
    present = step;
    upcoming = period.at(period.first_from(step) + 1);
  }
  void note_served(Tag true_tag) {
    if (true_tag.time() == present) return;
    ++postponed_count;
    longest = std::max(longest, present - true_tag.time());
  }

  std::uint64_t postponed() const { return postponed_count; }
  Duration longest_postponement() const { return longest; }

 private:
  Period period;
  Time present;
  Time upcoming;
  Duration longest;
  std::uint64_t postponed_count = 0;
};

}  // namespace aggsim::kernel
