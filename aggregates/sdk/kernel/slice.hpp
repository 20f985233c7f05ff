#pragma once

#include <aggsim/time.hpp>
#include <algorithm>
#include <cstdint>
#include <utility>

namespace aggsim::kernel {

// The interval of model time [start, end) that each stage serves in turn, and the control of its width. The
// width adapts so that a stage does some hundreds of events while its state is in the processor's cache,
// and what it sends fits there too.
//
// Invariants: no stage has anything to serve before `start`, and once a slice has begun its `end` only falls.
class Slice {
 public:
  explicit Slice(std::size_t stages = 1)
      : work_quota(std::clamp<std::uint64_t>((4 << 20) / std::max<std::size_t>(stages, 1), 32, 512)) {}

  Tag start() const { return first; }
  Tag end() const { return bound; }
  // A stage that has served this many tags and inputs in one slice truncates it.
  std::uint64_t quota() const { return work_quota; }

  // Resumes the suspended slice if `tag` lies within it, and otherwise begins a new one.
  void begin(Tag tag) {
    if (suspended_end > tag) {
      bound = suspended_end;
    } else {
      bound = planned_end = Tag(tag.time() + width);
      most_work = 0;
    }
    first = tag;
    suspended_end = Tag();
    truncated = false;
  }
  void limit_to(Tag tag) { bound = std::min(bound, tag); }
  // Ends the slice after the tag `now` because a budget is spent. Later slices will be narrower.
  void truncate_after(Tag now) {
    truncated = true;
    limit_to(now.next_microstep());
  }
  // Takes the work that one stage has done in this slice.
  void record_work(std::uint64_t work) { most_work = std::max(most_work, work); }

  // Narrows later slices if this one was truncated, and widens them if it ran in full with little work.
  void adapt_width(bool all_stages_done) {
    if (truncated)
      width =
          std::max({bound.time() - first.time(), Duration::from_ns(width.ns() / 4), Duration::from_ns(1)});
    if (all_stages_done && bound == planned_end && 2 * most_work < work_quota)
      width = std::min(2 * width, Duration::from_ns(max_nanoseconds));
  }

  // For a window that runs out of wall time: leaves only the first tag, and keeps the rest for `begin`.
  void suspend() { suspended_end = std::exchange(bound, first.next_microstep()); }
  bool is_suspended() const { return suspended_end != Tag(); }
  void drop_suspended() { suspended_end = Tag(); }

 private:
  Tag first;
  Tag bound;
  Tag planned_end;    // `first` plus the width, before any limit.
  Tag suspended_end;  // (0, 0) unless suspended.
  Duration width = Duration::from_ns(1);
  std::uint64_t work_quota;
  std::uint64_t most_work = 0;  // Of any one stage, in this slice.
  bool truncated = false;
};

}  // namespace aggsim::kernel
