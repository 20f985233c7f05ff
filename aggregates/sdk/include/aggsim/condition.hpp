#pragma once

#include <aggsim/event.hpp>
#include <functional>
#include <vector>

namespace aggsim {

// A test of the aggregate's own state, held inputs and clock. While it is true, each scan serves the
// events linked to it (rule 5), so they must make it false. The test itself must change nothing.
// A condition with no event is not tested.
class Condition {
 public:
  Condition(Aggregate* aggregate, Symbol name, std::function<bool()> test)
      : owner(aggregate), holds(std::move(test)), condition_name(name) {}
  Condition(const Condition&) = delete;
  Condition& operator=(const Condition&) = delete;
  ~Condition();

  // Many to many, before or during the run. Linking twice, or unlinking what is not linked, does nothing.
  void link(Occurrence& event);
  void unlink(Occurrence& event);

  bool has_events() const { return !links.empty(); }
  Symbol name() const { return condition_name; }

 private:
  friend class kernel::Scanner;

  struct Link {
    Occurrence* event;
    std::uint64_t order;
  };

  Aggregate* owner;
  std::function<bool()> holds;
  std::vector<Link> links;
  Symbol condition_name;
  std::size_t place = 0;  // Among the conditions that are tested.
};

// A condition that starts linked to an event, which must be declared before it:
// `When can_start{this, "can_start", start, [this] { return !line.empty(); }};`
class When : public Condition {
 public:
  When(Aggregate* aggregate, Symbol name, Occurrence& event, std::function<bool()> test)
      : Condition(aggregate, name, std::move(test)) {
    link(event);
  }
};

}  // namespace aggsim
