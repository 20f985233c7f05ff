#include <catch2/catch.hpp>

#include "tests/aggregates/methods/stage.hpp"

using namespace aggsim;
using namespace aggsim::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

class Depot : public Stage {
 public:
  Process use(std::string who, Duration time, int amount = 1, WaitOptions options = {}) {
    try {
      const auto turn = co_await desk.seize(amount, options);
      note(who + (turn ? " in" : " gives up"));
      if (turn) co_await hold(time);
    } catch (const Interrupted&) {
      note(who + " interrupted");
    }
  }
  Process put(int item, WaitOptions options = {}) {
    auto box = std::make_unique<int>(item);
    const bool done = co_await shelf.put(std::move(box), options);
    // NOLINTNEXTLINE(bugprone-use-after-move): a put that times out must not have moved it.
    note(done ? "put " + std::to_string(item) : "kept " + std::to_string(*box));
  }
  Process take(std::string who) {
    const std::unique_ptr<int> box = co_await shelf.take();
    note(who + " took " + std::to_string(*box));
  }
  Process read(WaitOptions options) {
    const std::optional<Real> value = co_await in.take(options);
    note(value ? "read " + Value(*value).show() : "silence");
  }
  Process pour(double change, WaitOptions options = {}) {
    bool done = false;
    if (change > 0) {
      done = co_await tank.put(change, options);
    } else {
      done = co_await tank.take(-change, options);
    }
    note(Value(change).show() + (done ? " poured" : " not poured"));
  }

  Resource desk{this, "desk", 1};
  Store<std::unique_ptr<int>> shelf{this, "shelf", 1};
  Store<std::string> words{this, "words"};
  Container tank{this, "tank", 10, 4};
  Inbox<Real> in{this, "in"};
};

}  // namespace

TEST_CASE("a resource is granted by priority, then in order of coming, and keeps its statistics") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.start(d.use("a", 2s));
          d.start(d.use("b", 2s));
          d.start(d.use("c", 2s));
          d.start(d.use("d", 2s, 1, {.priority = 1}));
          d.start(d.use("e", 2s, 1, {.priority = 1}));
          d.at(20s, [] {});
        }) == Notes{"a in 0", "d in 2+1", "e in 4+1", "b in 6+1", "c in 8+1"});
  CHECK(bench.statistic("desk.wait").count == 5);
  CHECK(*bench.statistic("desk.wait").mean == Approx(4));
  CHECK(*bench.statistic("desk.length").mean == Approx(1));
  CHECK(*bench.statistic("desk.busy").mean == Approx(0.5));
  CHECK(*bench.statistic("desk.utilization").mean == Approx(0.5));
}

TEST_CASE("a unit that is released goes to who waited, not to who asks before that one has woken") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.start(d.use("a", 2s));
          d.start(d.use("b", 2s));
          d.at(2s, [&] { d.start(d.use("c", 2s, 1, {.priority = 9})); });
        }) == Notes{"a in 0", "b in 2+1", "c in 4+1"});
}

TEST_CASE("a small request does not overtake a large one, and goes on when that gives up") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.desk.set_capacity(3);
          d.start(d.use("a", 9s));
          d.start(d.use("large", 1s, 3, {.timeout = 5s}));
          d.start(d.use("small", 1s));
          d.start(d.use("urgent", 1s, 1, {.priority = 1}));
        }) == Notes{"a in 0", "urgent in 0", "large gives up 5", "small in 5+1"});
  CHECK(bench.statistic("desk.abandoned").count == 1);
}

TEST_CASE("a release comes before a time-out of the same tag") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.start(d.use("a", 2s));
          d.start(d.use("b", 2s));
          d.start(d.use("c", 2s, 1, {.timeout = 4s}));
          d.start(d.use("d", 2s, 1, {.timeout = 4s}));
        }) == Notes{"a in 0", "b in 2+1", "d gives up 4", "c in 4+1"});
}

TEST_CASE("a change of capacity lets waiters in, and lets holders finish") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.desk.set_capacity(0);
          for (const char* who : {"a", "b", "c"}) d.start(d.use(who, 4s));
          d.at(1s, [&] { d.desk.set_capacity(2); });
          d.at(2s, [&] { d.desk.set_capacity(1); });
        }) == Notes{"a in 1+1", "b in 1+1", "c in 5+1"});
  CHECK(*bench.statistic("desk.utilization").mean == Approx(1));
}

TEST_CASE("an interrupt takes a waiter out of the line, and makes a holder give its units back") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.at(2s, [holder = d.start(d.use("a", 9s))] { holder.interrupt(); });
          d.at(1s, [waiter = d.start(d.use("b", 9s))] { waiter.interrupt(); });
          d.start(d.use("c", 1s));
        }) == Notes{"a in 0", "b interrupted 1+1", "a interrupted 2+1", "c in 2+2"});
  CHECK(bench->desk.busy() == 0);
}

TEST_CASE("a grant stands when an interrupt comes before the process has woken") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          d.start(d.use("a", 2s));
          d.at(2s, [waiter = d.start(d.use("b", 9s))] { waiter.interrupt(); });
        }) == Notes{"a in 0", "b in 2+1", "b interrupted 2+1"});
  CHECK(bench->desk.busy() == 0);
}

TEST_CASE("a claim can be moved and released early, but releasing without holding is an error") {
  Bench<Depot> bench;
  const auto release_twice = [](Depot& d) -> Process {
    Claim kept;
    kept = co_await d.desk.seize();
    d.note(std::to_string(d.desk.busy()));
    kept.release();
    d.note(std::to_string(d.desk.busy()));
    kept.release();
  };
  CHECK_THROWS_WITH(play(bench, [&](Depot& d) { d.start(release_twice(d)); }), Contains("does not hold"));
  CHECK(bench->notes == Notes{"1 0", "0 0"});
}

TEST_CASE("a store hands items over in order, and makes puts wait for room") {
  Bench<Depot> bench;
  CHECK(
      play(bench, [](Depot& d) {
        d.start(d.put(1));
        d.start(d.put(2));
        d.start(d.put(3, {.timeout = 1s}));
        d.at(4s, [&] {
          for (const char* who : {"a", "b", "c"}) d.start(d.take(who));
        });
        d.at(8s, [&] { d.start(d.put(4)); });
      }) == Notes{"put 1 0", "kept 3 1", "a took 1 4", "b took 2 4", "put 2 4+1", "put 4 8", "c took 4 8+1"});
  CHECK(*bench.statistic("shelf.level").mean == Approx(0.5));
  CHECK(*bench.statistic("shelf.put_wait").max == Approx(4));
  CHECK(*bench.statistic("shelf.take_length").mean == Approx(0.5));
  CHECK(bench.statistic("shelf.put_abandoned").count == 1);
}

TEST_CASE("a store takes temporaries and copies, from processes and from plain handlers") {
  Bench<Depot> bench;
  const std::string word(40, 'w');
  play(bench, [&](Depot& depot) {
    depot.words.set_capacity(1);
    CHECK(!depot.words.try_take());
    CHECK(depot.words.try_put(word));
    CHECK(!depot.words.try_put("no room"));
    depot.start([](Depot& d, std::string text) -> Process {
      co_await d.words.put(text + "!");
      co_await d.words.put(text);
    }(depot, word));
    depot.at(1s, [&] { CHECK(depot.words.try_take() == word); });
    depot.at(2s, [&] { CHECK(depot.words.try_take() == word + "!"); });
  });
  CHECK(bench->words.try_take() == word);
}

TEST_CASE("an inbox keeps the signals that come while nobody waits") {
  Bench<Depot> bench;
  bench.send("in", 3s, 1.0);
  bench.send("in", 3s, 2.0);
  CHECK(play(bench, [](Depot& d) {
          d.start(d.read({.timeout = 1s}));
          d.start(d.read({}));
          d.at(5s, [&] { d.start(d.read({})); });
        }) == Notes{"silence 1", "read 1 3+2", "read 2 5"});
}

TEST_CASE("the two lines of a container let one another through") {
  Bench<Depot> bench;
  CHECK(play(bench, [](Depot& d) {
          for (const double change : {7, 8, -5, -9}) d.start(d.pour(change));
          d.start(d.pour(-9, {.timeout = 3s}));
          d.at(1s, [&] { d.tank.set_level(7); });
        }) == Notes{"-5 poured 1+1", "7 poured 1+1", "-9 poured 1+1", "8 poured 1+1", "-9 not poured 3"});
  CHECK(bench->tank.level() == 8);
  CHECK(!bench->tank.try_put(3));
  CHECK(bench->tank.try_take(8));
}

TEST_CASE("amounts that make no sense are refused by name") {
  Bench<Depot> bench;
  CHECK_THROWS_WITH(bench->desk.seize(0), Contains("\"desk\"") && Contains("at least 1"));
  CHECK_THROWS_WITH(bench->desk.set_capacity(-1), Contains("\"desk\"") && Contains("negative"));
  CHECK_THROWS_WITH(bench->shelf.set_capacity(0), Contains("\"shelf\"") && Contains("above 0"));
  const double quantity = GENERATE(-1.0, 11.0, std::numeric_limits<double>::quiet_NaN());
  CHECK_THROWS_WITH(bench->tank.try_take(quantity), Contains("\"tank\"") && Contains("capacity of 10"));
}
