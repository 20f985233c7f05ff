#include <catch2/catch.hpp>
#include <deque>

#include "tests/aggregates/methods/stage.hpp"

using namespace aggsim;
using namespace aggsim::test;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

class Queue : public Aggregate {
 protected:
  Output<Entity> out{this, "out"};
  Param<Duration> service{this, "service", "time to serve one entity"};
};

class ByEvents : public Queue {
  Input<Entity> in{this, "in", &ByEvents::arrive};
  Event done{this, "done", &ByEvents::finish};
  std::deque<Entity> line;

  void arrive(Entity entity) {
    line.push_back(std::move(entity));
    if (!done.pending()) done.after(service());
  }
  void finish() {
    out.send(std::move(line.front()));
    line.pop_front();
    if (!line.empty()) done.after(service());
  }
};

class ByConditions : public Queue {
  Input<Entity> in{this, "in", [this](Entity entity) { line.push_back(std::move(entity)); }};
  Event done{this, "done", &ByConditions::finish};
  Event start{this, "start", [this] { done.after(service()); }};
  When can_start{this, "can_start", start, [this] { return !line.empty() && !done.pending(); }};
  std::deque<Entity> line;

  void finish() {
    out.send(std::move(line.front()));
    line.pop_front();
  }
};

class ByProcess : public Queue {
  Input<Entity> in{this, "in", &ByProcess::visit};
  Resource server{this, "server", 1};
  Tally wait{this, "wait"};

  Process visit(Entity entity) {
    const Time arrived = now();
    const auto turn = co_await server.seize();
    wait.add(now() - arrived);
    co_await hold(service());
    out.send(std::move(entity));
  }
};

template <class T>
std::vector<Tag> departures(const std::string& service) {
  Bench<T> bench{{"service", service}};
  for (int i = 0; i < 200; ++i) bench.send("in", std::chrono::seconds(i / 2 * 5), Entity());
  bench.run();
  return bench.tags_of("out");
}

class Play : public Stage {
 public:
  Process sleep(std::string who, Duration time, int priority = 0) {
    try {
      co_await hold(time, priority);
      note(who);
    } catch (const Interrupted& interrupted) {
      note(who + " " + interrupted.cause.show() + " left " + Value(interrupted.left.seconds()).show() +
           " at");
    }
  }
  Process sleep_thrice() {
    for (const char* who : {"first", "second", "third"}) co_await sleep(who, 10s);
  }
  Process join(std::string who, Task task, WaitOptions options = {}) {
    const bool ended = co_await task.join(options);
    note(who + (ended ? " joins" : " gives up"));
  }
  Process await(int count, WaitOptions options = {}) {
    const bool met = co_await until([this, count] { return tokens >= count; }, options);
    if (met) tokens -= count;
    note(std::to_string(count) + (met ? " met" : " missed"));
  }
  Process nothing() {
    ++tokens;
    co_return;
  }
  Process descend(int depth) {
    if (depth > 0) {
      co_await descend(depth - 1);
    } else {
      co_await hold(1s);
    }
    ++tokens;
  }
  static Process fail_after(Duration time) {
    co_await hold(time);
    throw std::runtime_error("out of tea");
  }

  int tokens = 0;
  Task self;
};

}  // namespace

TEST_CASE("a second customer waits for the first") {
  Bench<ByProcess> bench{{"service", "5 s"}};
  bench.send("in", 3s, Entity());
  bench.send("in", 4s, Entity());
  bench.run();
  CHECK(bench.times_of("out") == std::vector<Time>{8s, 13s});
  CHECK(bench.statistic("wait").max == 4);
}

TEST_CASE("a queue gives the same tags by events, by conditions and as a process") {
  const std::string service = GENERATE("2.5", "exponential(2.4)", "uniform_int(1, 4)");
  const std::vector<Tag> expected = departures<ByEvents>(service);
  REQUIRE(expected.size() == 200);
  CHECK(departures<ByConditions>(service) == expected);
  CHECK(departures<ByProcess>(service) == expected);
}

TEST_CASE("holds end by time, then priority, then order of beginning") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          p.start(p.sleep("a", 2s));
          p.start(p.sleep("b", 2s));
          p.start(p.sleep("c", 2s, 1));
          p.start(p.sleep("d", 0s));
        }) == Notes{"d 0+1", "c 2", "a 2", "b 2"});
}

TEST_CASE("a process starts at once, and one that is never started never runs") {
  Bench<Play> bench;
  play(bench, [](Play& p) {
    const Process unstarted = p.nothing();
    CHECK(p.start(p.nothing()).done());
    CHECK(p.tokens == 1);
  });
  CHECK(bench->tokens == 1);
}

TEST_CASE("an awaited process runs as a part of its caller") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) { p.start(p.sleep_thrice()); }) ==
        Notes{"first 10", "second 20", "third 30"});
}

TEST_CASE("a million calls, in a row or within one another, do not overflow the stack") {
  Bench<Play> bench;
  SECTION("in a row") {
    play(bench, [](Play& p) {
      p.start([](Play& q) -> Process {
        for (int i = 0; i < 1'000'000; ++i) co_await q.nothing();
      }(p));
    });
    CHECK(bench->tokens == 1'000'000);
  }
  SECTION("within one another") {
    play(bench, [](Play& p) { p.start(p.descend(999'999)); });
    CHECK(bench->tokens == 1'000'000);
  }
  SECTION("and unfinished at the end") {
    bench->opening = [&] { bench->start(bench->descend(999'999)); };
    bench.run_until(0s);
    CHECK(bench->tokens == 0);
  }
}

TEST_CASE("those who join a process wake in the microstep after its end, unless they time out") {
  Bench<Play> bench;
  CHECK(play(bench,
             [](Play& p) {
               const Task task = p.start(p.sleep("work", 5s));
               p.start(p.join("a", task));
               p.start(p.join("b", task, {.priority = 1, .timeout = 5s}));
               p.start(p.join("c", task, {.timeout = 4s}));
               p.start(p.join("nobody's", Task()));
               p.at(9s, [&p, task] { p.start(p.join("late", task)); });
             }) ==
        Notes{"nobody's joins 0", "c gives up 4", "work 5", "b joins 5+1", "a joins 5+1", "late joins 9"});
}

TEST_CASE("a process that waits for a condition goes on inside the scan, while it is still true") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          p.start(p.await(0));
          p.start(p.await(2));
          p.start(p.await(3, {.priority = 1}));
          p.at(1s, [&] { p.tokens += 3; });
          p.at(2s, [&] { p.tokens += 2; });
        }) == Notes{"0 met 0", "3 met 1", "2 met 2"});
}

TEST_CASE("a condition that turns true at its time-out is met") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          p.start(p.await(1, {.timeout = 4s}));
          p.start(p.await(2, {.timeout = 4s}));
          p.at(4s, [&] { p.tokens = 2; });
        }) == Notes{"1 met 4", "2 missed 4"});
}

TEST_CASE("a wait that is over leaves neither its condition nor its time-out behind") {
  Bench<Play> bench;
  play(bench, [](Play& p) {
    p.start([](Play& q) -> Process {
      co_await q.await(1, {.timeout = 4s});
      co_await q.sleep("rested", 10s);
    }(p));
    p.at(1s, [&] { p.tokens = 5; });
  });
  CHECK(bench->notes == Notes{"1 met 1", "rested 11"});
  CHECK(bench->tokens == 4);
}

TEST_CASE("an interrupt reaches the innermost wait in the next microstep, with the time left") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          const Task task = p.start(p.sleep_thrice());
          p.at(3s, [task] { task.interrupt("alarm"); });
          p.at(99s, [task] { task.interrupt("too late"); });
        }) == Notes{"first alarm left 7 at 3+1", "second 13", "third 23"});
}

TEST_CASE("further interrupts are thrown by the waits that follow, the oldest first") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          const Task task = p.start(p.sleep_thrice());
          task.interrupt(1);
          task.interrupt(2);
        }) == Notes{"first 1 left 10 at 0+1", "second 2 left 10 at 0+1", "third 10"});
}

TEST_CASE("an exception passes to the caller, which may catch it") {
  Bench<Play> bench;
  CHECK(play(bench, [](Play& p) {
          p.start([](Play& q) -> Process {
            try {
              co_await Play::fail_after(2s);
            } catch (const std::runtime_error& error) {
              q.note(error.what());
            }
          }(p));
        }) == Notes{"out of tea 2"});
}

TEST_CASE("a fault in a process fails the run with the aggregate, the time and the cause") {
  Bench<Play> bench({.name = "cafe"}, {});
  const auto fails = [&](const auto& opening, const std::string& cause) {
    CHECK_THROWS_WITH(play(bench, opening), Contains("cafe") && Contains("7 s") && Contains(cause));
  };
  SECTION("an exception") {
    fails([](Play& p) { p.start(Play::fail_after(7s)); }, "out of tea");
  }
  SECTION("an interrupt that is not caught") {
    fails([](Play& p) { p.at(7s, [task = p.start(p.await(1))] { task.interrupt("fire"); }); },
          "interrupted by \"fire\"");
  }
  SECTION("a negative hold") {
    fails([](Play& p) { p.at(7s, [&] { p.start(p.sleep("a", -1s)); }); }, "cannot be negative");
  }
  SECTION("a priority out of range") {
    fails([](Play& p) { p.at(7s, [&] { p.start(p.await(1, {.priority = 40'000})); }); }, "priority 40000");
  }
  SECTION("waiting for itself") {
    const auto wait_for_itself = [](Play& p) -> Process {
      co_await hold(7s);
      co_await p.self;
    };
    fails([&](Play& p) { p.self = p.start(wait_for_itself(p)); }, "its own end");
  }
}

TEST_CASE("processes alive at the end are destroyed, the youngest first, before their aggregate's members") {
  class Theatre : public Stage {
   public:
    Process perform(std::string who, Notes& exits) {
      const auto leave = [&](Theatre* theatre) { exits.push_back(who + " leaves " + *theatre->title); };
      const std::unique_ptr<Theatre, decltype(leave)> guard(this, leave);
      const auto turn = co_await stage.seize({.timeout = 1h});
      co_await until([] { return false; });
    }

    Task star;
    Resource stage{this, "stage"};
    std::unique_ptr<std::string> title = std::make_unique<std::string>("Lear");
  };

  Notes exits;
  {
    Bench<Theatre> bench;
    bench->opening = [&] {
      bench->star = bench->start(bench->perform("old", exits));
      bench->start(bench->perform("young", exits));
    };
    bench.run_until(1s);
    bench.end();
    CHECK(exits.empty());
  }
  CHECK(exits == Notes{"young leaves Lear", "old leaves Lear"});
}
