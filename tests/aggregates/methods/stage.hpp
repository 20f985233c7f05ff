#pragma once

#include <aggsim/bench.hpp>
#include <aggsim/sdk.hpp>
#include <string>
#include <vector>

namespace aggsim::test {

using Notes = std::vector<std::string>;

// An aggregate that writes down what happens in it, with the tag: "seized 5+1" is at 5 s, microstep 1.
class Stage : public Aggregate {
 public:
  void note(const std::string& what) {
    const std::uint32_t microstep = tag().microstep();
    notes.push_back(what + " " + Value(now().seconds()).show() +
                    (microstep > 0 ? "+" + std::to_string(microstep) : ""));
  }
  // Runs the action at that time, in an event of its own.
  void at(Time time, std::function<void()> action) { later.at(time, std::move(action)); }

  std::function<void()> opening;
  Notes notes;

 private:
  void on_start() override {
    if (opening) opening();
  }

  Events<std::function<void()>> later{this, "later", [](const std::function<void()>& action) { action(); }};
};

// Runs `opening` at the start, and then all that follows from it.
template <class T, class Opening>
const Notes& play(Bench<T>& bench, Opening opening) {
  bench->opening = [&bench, opening] { opening(static_cast<T&>(bench.aggregate())); };
  bench.run();
  return bench->notes;
}

}  // namespace aggsim::test
