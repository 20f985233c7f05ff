#include <catch2/catch.hpp>

#include "tests/aggregates/methods/stage.hpp"

using namespace aggsim;
using namespace aggsim::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

class Dock : public Stage {
 public:
  void note_loss(const std::string& who, const Preempted& loss) {
    note(who + " lost to " + loss.cause.show() + ", held since " + Value(loss.since.seconds()).show() + ",");
    last_taker = loss.by;
    last_left = loss.left;
  }
  Process use(std::string who, Duration time, int priority = 0, int amount = 1) {
    try {
      const auto turn = co_await cranes.seize(amount, {.priority = priority});
      co_await hold(time);
      note(who + " done");
    } catch (const Preempted& loss) {
      note_loss(who, loss);
    }
  }
  Process take(std::string who, Duration time, WaitOptions options, int amount = 1) {
    try {
      const auto turn = co_await cranes.preempt(amount, options, who);
      note(who + (turn ? " in" : " gives up"));
      if (turn) co_await hold(time);
    } catch (const Preempted& loss) {
      note_loss(who, loss);
    }
  }
  Process use_two_then_rest() {
    try {
      const auto one = co_await cranes.seize();
      const auto other = co_await cranes.seize();
      co_await hold(9s);
    } catch (const Preempted& loss) {
      note_loss("both", loss);
    }
    co_await hold(1s);
    note("rested");
  }
  Process keep_claim() {
    Claim turn = co_await cranes.seize();
    try {
      co_await hold(9s);
    } catch (const Interrupted&) {
      note(turn ? "still held" : "not held");
    }
    turn.release();
    note("busy " + std::to_string(cranes.busy()));
  }
  Process preempt_oneself() {
    const auto first = co_await cranes.seize();
    const auto second = co_await cranes.preempt({.priority = 5, .timeout = 1s});
    note(first && !second ? "kept" : "lost");
  }
  Process careless() {
    const auto turn = co_await cranes.seize();
    co_await hold(9s);
  }

  Resource cranes{this, "cranes", 1};
  Task last_taker;
  Duration last_left;
};

}  // namespace

TEST_CASE("a preempted process learns who took its claim, since when it held, and what was left") {
  Bench<Dock> bench;
  Task taker;
  CHECK(play(bench, [&](Dock& d) {
          d.at(1s, [&] { d.start(d.use("a", 10s)); });
          d.at(4s, [&] { taker = d.start(d.take("b", 2s, {.priority = 1})); });
        }) == Notes{"b in 4", "a lost to b, held since 1, 4+1"});
  CHECK(bench->last_taker == taker);
  CHECK(bench->last_left == Duration(7s));
  CHECK(bench.statistic("cranes.preempted").count == 1);
  CHECK(*bench.statistic("cranes.busy").max == 1);
}

TEST_CASE("an equal priority does not preempt, and neither does seize") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) {
          d.start(d.use("a", 5s, 1));
          d.start(d.take("b", 1s, {.priority = 1}));
          d.start(d.use("c", 1s, 9));
        }) == Notes{"a done 5", "c done 6", "b in 6+1"});
}

TEST_CASE("a resource that nobody preempts has no count of it") {
  Bench<Dock> bench;
  play(bench, [](Dock& d) { d.start(d.use("a", 1s)); });
  CHECK_THROWS_WITH(bench.statistic("cranes.preempted"), Contains("there is no statistic"));
}

TEST_CASE("the lowest priority is preempted first, and then the latest grant") {
  Bench<Dock> bench;
  CHECK(play(bench,
             [](Dock& d) {
               d.cranes.set_capacity(3);
               d.start(d.use("a", 9s, 0));
               d.start(d.use("b", 9s, 0));
               d.start(d.use("c", 9s, 1));
               d.at(1s, [&] { d.start(d.take("x", 9s, {.priority = 2})); });
               d.at(2s, [&] { d.start(d.take("y", 9s, {.priority = 2})); });
             }) == Notes{"x in 1", "b lost to x, held since 0, 1+1", "y in 2",
                         "a lost to y, held since 0, 2+1", "c done 9"});
}

TEST_CASE("a preemption takes no claim that it does not need, and the line gets what is left over") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) {
          d.cranes.set_capacity(4);
          d.start(d.use("small", 9s, 0, 1));
          d.start(d.use("large", 9s, 1, 3));
          d.start(d.use("next", 2s));
          d.at(1s, [&] { d.start(d.take("x", 9s, {.priority = 2}, 2)); });
        }) == Notes{"x in 1", "large lost to x, held since 0, 1+1", "next done 3", "small done 9"});
}

TEST_CASE("a request that cannot take enough takes nothing, and preempts once it can") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) {
          d.cranes.set_capacity(2);
          d.start(d.use("low", 9s, 0));
          d.start(d.use("high", 3s, 5));
          d.start(d.take("x", 1s, {.priority = 1, .timeout = 1s}, 2));
          d.start(d.take("y", 1s, {.priority = 1}, 2));
        }) == Notes{"x gives up 1", "high done 3", "y in 3+1", "low lost to y, held since 0, 3+1"});
}

TEST_CASE("a claim that is preempted before its process wakes makes the seize throw") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) {
          d.start(d.use("a", 2s));
          d.start(d.use("b", 2s));
          d.at(2s, [&] { d.start(d.take("x", 1s, {.priority = 1})); });
        }) == Notes{"a done 2", "x in 2", "b lost to x, held since 2, 2+1"});
  CHECK(bench->cranes.busy() == 0);
}

TEST_CASE("a process that loses two claims at once, and lets both go, is interrupted once") {
  Bench<Dock> bench;
  const int capacity = GENERATE(1, 2);  // With one crane, it is waiting for its second claim.
  CHECK(play(bench, [&](Dock& d) {
          d.cranes.set_capacity(capacity);
          d.start(d.use_two_then_rest());
          d.at(1s, [&] { d.start(d.take("x", 5s, {.priority = 1}, capacity)); });
        }) == Notes{"x in 1", "both lost to x, held since 0, 1+1", "rested 2"});
}

TEST_CASE("a claim that has been preempted is false, and releasing it frees nothing") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) {
          d.start(d.keep_claim());
          d.start(d.take("x", 5s, {.priority = 1}));
        }) == Notes{"x in 0", "not held 0+1", "busy 1 0+1"});
}

TEST_CASE("a process does not preempt itself") {
  Bench<Dock> bench;
  CHECK(play(bench, [](Dock& d) { d.start(d.preempt_oneself()); }) == Notes{"kept 1"});
}

TEST_CASE("a preemption that is not caught fails the run") {
  Bench<Dock> bench;
  CHECK_THROWS_WITH(play(bench,
                         [](Dock& d) {
                           d.start(d.careless());
                           d.start(d.take("x", 1s, {.priority = 1}));
                         }),
                    Contains("lost resource \"cranes\"") && Contains("catch Preempted"));
}
