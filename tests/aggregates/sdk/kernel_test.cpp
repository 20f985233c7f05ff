#include <malloc.h>

#include <aggsim/bench.hpp>
#include <aggsim/sdk.hpp>
#include <catch2/catch.hpp>

using namespace aggsim;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

// Notes the order of its events, which a test schedules from outside.
struct Diary : Aggregate {
  Event a{this, "a", [this] { seen += 'a'; }};
  Event b{this, "b", [this] { seen += 'b'; }};
  Event c{this, "c", [this] { seen += 'c'; }};
  Event urgent{this, "urgent", [this] { seen += '!'; }, 1};
  Input<Real> in{this, "in", [this](Real) { seen += 'i'; }};
  Held<Real> level{this, "level", 7};
  Output<Real> out{this, "out"};
  Timer tick{this, "tick", [this] { out.send(0); }};
  std::function<void()> script = [] {};
  std::string seen;

  void on_start() override { script(); }
};

}  // namespace

TEST_CASE("events of one tag go by priority, then by order of scheduling, and before inputs") {
  Bench<Diary> bench;
  bench->script = [&] {
    bench->b.at(0s);
    bench->a.after(0s);
    bench->urgent.after(0s);
  };
  bench.send("in", 0s, 1.0);
  bench.run();
  CHECK(bench->seen == "!bai");
}

TEST_CASE("an event placed beside another stands there, whatever its priority") {
  Bench<Diary> bench;
  bench->script = [&] {
    bench->a.after(5s);
    bench->b.after(5s);
    bench->urgent.after(bench->a);
    bench->c.before(bench->a);
  };
  bench.run();
  CHECK(bench->seen == "ca!b");
}

TEST_CASE("scheduling a pending event moves it, and a cancelled one does not happen") {
  Bench<Diary> bench;
  bench->script = [&] {
    bench->a.after(1s);
    bench->b.after(2s);
    bench->c.after(3s);
    bench->a.after(4s);
    bench->b.cancel();
  };
  bench.run();
  CHECK(bench->seen == "ca");
  CHECK(bench.events() == 2);
}

TEST_CASE("cancelled events do not pile up") {
  struct Fickle : Aggregate {
    Events<int> later{this, "later", [](int) {}};
    Timer tick{this, "tick", [this] { later.cancel(later.after(1000h, 1)); }};
    void on_start() override { tick.every(1ms); }
  };
  Bench<Fickle> bench;
  bench.run_until(1s);
  const std::size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
  bench.run_until(200s);
  CHECK(mallinfo2().uordblks + mallinfo2().hblkhd < before + 10'000);
  CHECK(bench->later.pending() == 0);
}

TEST_CASE("scheduling into the past fails, with the aggregate and the model time") {
  Bench<Diary> bench;
  Event late(&bench.aggregate(), "late", [&] { bench->a.at(1s); });
  bench->script = [&] { late.after(3s); };
  CHECK_THROWS_WITH(bench.run(), Contains("\"bench\" at 3 s") && Contains("1 s, which is in the past"));
}

TEST_CASE("sixty ticks of a sixtieth of a second make one second") {
  Bench<Diary> bench;
  bench->script = [&] { bench->tick.every(std::chrono::duration<int, std::ratio<1, 60>>(1)); };
  bench.run_until(1s);
  CHECK(bench.times_of("out").size() == 60);
  CHECK((bench.times_of("out").back() == Time(1s)));
}

TEST_CASE("a listed event whose condition has lapsed is skipped") {
  Bench<Diary> bench;
  const auto nothing_yet = [&] { return bench->seen.empty(); };
  const When first(&bench.aggregate(), "first", bench->b, nothing_yet);
  const When second(&bench.aggregate(), "second", bench->a, nothing_yet);
  bench.run();
  CHECK(bench->seen == "b");
}

TEST_CASE("a condition sees a held input, from its starting value on") {
  Bench<Diary> bench;
  const When high(&bench.aggregate(), "high", bench->a,
                  [&] { return bench->level() > 8 && bench->seen.empty(); });
  bench.run_until(1s);
  CHECK(bench->level() == 7);
  bench.send("level", 2s, 9.0);
  bench.run();
  CHECK(bench->seen == "a");
}

TEST_CASE("a condition left with no event is no longer tested") {
  Bench<Diary> bench;
  When never(&bench.aggregate(), "never", bench->a, [] { return false; });
  bench->script = [&] { bench->tick.every(1s); };
  bench.run_until(9s);
  CHECK(bench.condition_tests() == 10);
  never.unlink(bench->a);
  bench.run_until(99s);
  CHECK(bench.condition_tests() == 10);
}

TEST_CASE("conditions that never settle are named, and the others are not") {
  Bench<Diary> bench({.clock = {.max_microsteps = 100}}, {});
  const When even(&bench.aggregate(), "even", bench->a, [&] { return bench->seen.size() % 2 == 0; });
  const When odd(&bench.aggregate(), "odd", bench->b, [&] { return bench->seen.size() % 2 == 1; });
  const When calm(&bench.aggregate(), "calm", bench->c, [] { return false; });
  CHECK_THROWS_WITH(bench.run(),
                    Contains("\"even\" and \"odd\"") && Contains("max_microsteps") && !Contains("calm"));
}

TEST_CASE("under a fixed step, events come before inputs, each in order of true time") {
  Bench<Diary> bench({.step = Period(1s)}, {});
  bench->script = [&] {
    bench->urgent.after(900ms);
    bench->a.after(800ms);
  };
  bench.send("in", 100ms, 1.0);
  bench.run_until(999ms);
  CHECK(bench->seen.empty());
  bench.run_until(1s);
  CHECK(bench->seen == "a!i");
}

TEST_CASE("sending before a promised time fails") {
  Bench<Diary> bench;
  bench->script = [&] {
    bench->quiet_until(Time(5s));
    bench->tick.every(2s);
  };
  CHECK_THROWS_WITH(bench.run(), Contains("at 2 s") && Contains("promised to be quiet until 5 s"));
}

namespace {

struct Configured : Aggregate {
  Param<Duration> service{this, "service", "time to serve"};
  Param<unsigned> channels{this, "channels", "how many at once", "1"};
  EntityParam<double> weight{this, "weight", "of an entity", "2 * kg"};
  Choice order{this, "order", "who goes first", {"fifo", "lifo"}, "fifo"};
};

}  // namespace

TEST_CASE("every mistake in the parameters is reported at once") {
  CHECK_THROWS_WITH((Bench<Configured>{{"chanels", "2"}, {"order", "lifoo"}, {"weight", "1 +"}}),
                    Contains("did you mean \"channels\"") && Contains("did you mean \"lifo\"") &&
                        Contains("in \"weight\"") && Contains("\"service\" is missing"));
  CHECK_THROWS_WITH((Bench<Configured>{{"service", "-1"}, {"channels", "-2"}}),
                    Contains("\"service\" is -1") && Contains("\"channels\" is -2"));
  CHECK_THROWS_WITH((Bench<Configured>{{"service", "need"}}), Contains("unknown name \"need\""));
}

TEST_CASE("a port that on_setup makes and drops again is forgotten") {
  struct Hesitant : Aggregate {
    Output<Real> out{this, "out"};
    void on_setup() override { const Output<Real> draft(this, "draft"); }
  };
  Bench<Hesitant> bench;
  CHECK_THROWS_WITH(bench.times_of("draft"), Contains("there is no output \"draft\""));
}

TEST_CASE("a parameter's draws depend on its own stream alone") {
  Bench<Configured> alone{{"service", "exponential(5)"}};
  Bench<Configured> disturbed{{"service", "exponential(5)"}, {"weight", "uniform(0, 1)"}, {"order", "LIFO"}};
  Bench<Configured> renamed({.name = "other"}, {{"service", "exponential(5)"}});
  disturbed->weight(Entity());
  const Duration draw = alone->service();
  CHECK((disturbed->service() == draw));
  CHECK((renamed->service() != draw));
  CHECK((alone->service() != draw));
  CHECK(disturbed->order() == 1);
}
