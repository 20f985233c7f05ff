#pragma once

#include <aggsim/condition.hpp>
#include <aggsim/event.hpp>
#include <functional>

namespace aggsim {

// Work that starts when a condition holds and ends some time later:
//
//   Activity cut{this, "cut", {.when = [this] { return !line.empty(); },
//                              .start = &Shop::seat,
//                              .duration = [this] { return service(); },
//                              .end = &Shop::see_off}};
//
// It is under way once at a time, so each component that works by itself has its own. Its condition, "not
// under way, and `when`", is linked when it is made and tested in every scan (rule 5). A scan that serves it
// calls `start`, then `duration`, and schedules the end. It counts as under way in both, but not in `end`.
class Activity {
 public:
  struct Parts {
    std::function<bool()> when;
    Handler<> start;  // May be left out.
    std::function<Duration()> duration;
    Handler<> end;     // May be left out.
    int priority = 0;  // Of the start within a scan, and of the end within a tag.
  };

  // Throws Error if `when` or `duration` is missing.
  Activity(Aggregate* aggregate, Symbol name, Parts what);

  bool under_way() const { return starting || ending.pending(); }
  // Breaks it off without its end action, and gives the time that it still needed: none, if it had no end
  // in the calendar. It starts afresh as soon as `when` holds.
  Duration cancel();

 private:
  void begin();

  Aggregate* owner;
  Parts parts;
  Event beginning;
  Event ending;
  When can_begin;
  bool starting = false;
};

}  // namespace aggsim
