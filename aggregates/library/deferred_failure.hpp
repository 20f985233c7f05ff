#pragma once

#include <aggsim/event.hpp>
#include <string>

namespace aggsim::library {

// At time 0, an expression sees inputs whose first values have not come yet, and so may divide by 0. That
// fails the run only if it is still so at the end of the instant.
class DeferredFailure {
 public:
  explicit DeferredFailure(Aggregate* aggregate)
      : owner(aggregate), raise(aggregate, "fail", [this] { fail(); }, Band::last, LateEvent::Sends::no) {}

  // What `evaluate` gives; nothing if it throws Error at time 0.
  template <class Evaluate>
  auto attempt(const Evaluate& evaluate) -> std::optional<decltype(evaluate())> {
    if (owner->now() > Time()) return evaluate();
    raise.cancel();
    try {
      return evaluate();
    } catch (const Error& error) {
      what = error.what();
      raise.at_end_of_instant();
      return std::nullopt;
    }
  }

 private:
  void fail() const {
    throw Error(
        what +
        "; an input is 0 until its first signal, unless it has a starting value, as in inputs: {volts: 230}");
  }

  Aggregate* owner;
  LateEvent raise;
  std::string what;
};

}  // namespace aggsim::library
