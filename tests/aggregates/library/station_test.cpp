#include <catch2/catch.hpp>
#include <cmath>

#include "tests/aggregates/library/entity_bench.hpp"

namespace aggsim::testing {
namespace {

using Catch::Contains;

struct Station : EntityBench {
  Station(std::initializer_list<Setting> params, const BenchOptions& options = {})
      : EntityBench("station", params, options) {}

  void job(double time, double need, double priority = 0) {
    arrive(time, {{"need", need}, {"priority", priority}});
  }
  void four_jobs() {
    job(0, 10, 0);
    job(1, 5, 1);
    job(2, 3, 1);
    job(3, 4, 2);
    run();
  }
  void free_at(double time) { send("freed", seconds(time), Entity()); }
  void resize(double time, Real channels) { send("capacity", seconds(time), channels); }
};

struct Preemptive : Station {
  explicit Preemptive(const Setting& more = {"channels", "1"})
      : Station{{"service", "need"}, {"discipline", "priority"}, {"preempt", "true"}, more} {}
};

TEST_CASE("a station serves in order of arrival and keeps its statistics", "[station]") {
  Station bench{{"service", "4"}};
  bench.arrive_at({0, 1, 2});
  bench.run_until(seconds(16));
  CHECK(bench.entities("out") == Log{{4, 1}, {8, 2}, {12, 3}});
  CHECK(bench.attribute("out", "wait") == Log{{4, 0}, {8, 3}, {12, 6}});
  CHECK(bench.count("arrived") == 3);
  CHECK(bench.count("served") == 3);
  CHECK(bench.mean("wait") == Approx(3));
  CHECK(bench.mean("stay") == Approx(7));
  CHECK(bench.mean("length") == Approx(9.0 / 16));
  CHECK(bench.mean("busy") == Approx(0.75));
  CHECK(bench.mean("utilization") == Approx(0.75));
  CHECK(bench.events() == 3);
}

TEST_CASE("wait is taken when service starts, and stay and served on leaving", "[station]") {
  Station bench{{"service", "4"}};
  bench.arrive_at({0, 1, 2});
  bench.run_until(seconds(5));
  CHECK(bench.count("wait") == 2);
  CHECK(bench.count("stay") == 1);
  CHECK(bench.count("served") == 1);
}

TEST_CASE("a station that nobody visits is idle, not unknown", "[station]") {
  Station bench{{"service", "4"}};
  bench.run_until(seconds(5));
  CHECK(bench.mean("utilization") == 0);
  CHECK_FALSE(bench.statistic("wait").mean);
  CHECK(bench.reals("inside").empty());
}

TEST_CASE("each discipline picks its own next entity", "[station]") {
  const auto [discipline, expected] = GENERATE(table<std::string, Log>({
      {"fifo", {{10, 1}, {15, 2}, {18, 3}, {22, 4}}},
      {"lifo", {{10, 1}, {14, 4}, {17, 3}, {22, 2}}},
      {"priority", {{10, 1}, {14, 4}, {19, 2}, {22, 3}}},
      {"shortest", {{10, 1}, {13, 3}, {17, 4}, {22, 2}}},
  }));
  Station bench{{"service", "need"}, {"discipline", discipline}};
  bench.four_jobs();
  CHECK(bench.entities("out") == expected);
}

TEST_CASE("an entity with no priority has 0", "[station]") {
  Station bench{{"service", "1"}, {"discipline", "priority"}};
  bench.arrive(0);
  bench.job(0, 1, -0.5);
  bench.arrive(0);
  bench.job(0, 1, 0.5);
  bench.run();
  CHECK(bench.entities("out") == Log{{1, 1}, {2, 4}, {3, 3}, {4, 2}});
}

TEST_CASE("service and patience are drawn on arrival", "[station]") {
  Station bench{{"service", "now + 5"}, {"patience", "if(now == 2, 1, 100)"}};
  bench.arrive_at({0, 1, 2});
  bench.run();
  CHECK(bench.entities("out") == Log{{5, 1}, {11, 2}});
  CHECK(bench.entities("abandoned") == Log{{3, 3}});
}

TEST_CASE("a rejection does not shift the service times of later entities", "[station]") {
  const auto last_departure = [](const char* queue) {
    Station bench{{"service", "uniform(1, 2)"}, {"queue", queue}};
    bench.arrive_at({0, 0, 100});
    bench.run();
    return bench.entities("out").back();
  };
  CHECK(last_departure("0") == last_departure("1"));
}

TEST_CASE("a full queue rejects at the tag of arrival, but a channel freed then is taken", "[station]") {
  Station bench{{"service", "2"}, {"channels", "2"}, {"queue", "1"}};
  bench.arrive_at({0, 0, 1, 1, 2, 2, 2});
  bench.run();
  CHECK(bench.entities("rejected") == Log{{1, 4}, {2, 7}});
  CHECK(bench.tags_of("rejected").front() == Tag(seconds(1), 1));
  CHECK(bench.count("rejected") == 2);
  CHECK(bench.count("arrived") == 7);
  CHECK(bench.statistic("length").max == 1);
}

TEST_CASE("the end of a service comes before a patience that runs out then", "[station]") {
  Station bench{{"service", "need"}, {"patience", "8"}};
  bench.job(0, 5);
  bench.job(0, 4);  // Its service is scheduled after the next one's patience.
  bench.job(1, 10);
  bench.job(2, 1);
  bench.run();
  CHECK(bench.entities("out") == Log{{5, 1}, {9, 2}, {19, 3}});
  CHECK(bench.attribute("abandoned", "wait") == Log{{10, 8}});
  CHECK(bench.count("abandoned") == 1);
  CHECK(bench.count("wait") == 3);
}

TEST_CASE("an entity with no patience is served only by a free channel", "[station]") {
  Station bench{{"service", "2"}, {"patience", "0"}};
  bench.arrive_at({0, 1});
  bench.run();
  CHECK(bench.entities("out") == Log{{2, 1}});
  CHECK(bench.entities("abandoned") == Log{{1, 2}});
}

TEST_CASE("a real output is sent only after an event or input that changed it", "[station]") {
  Station bench{{"service", "4"}, {"queue", "1"}};
  bench.arrive_at({0, 0, 2});
  bench.resize(3, 1);
  bench.run();
  CHECK(bench.reals("length") == Log{{0, 1}, {4, 0}});
  CHECK(bench.reals("busy") == Log{{0, 1}, {8, 0}});
  CHECK(bench.reals("inside") == Log{{0, 1}, {0, 2}, {4, 1}, {8, 0}});
}

TEST_CASE("an interrupted service resumes where it stopped, and its wait counts once", "[station]") {
  Preemptive bench;
  bench.four_jobs();
  CHECK(bench.entities("out") == Log{{7, 4}, {10, 2}, {13, 3}, {22, 1}});
  CHECK(bench.attribute("out", "wait") == Log{{7, 0}, {10, 0}, {13, 8}, {22, 0}});
  CHECK(bench.count("wait") == 4);
  CHECK(bench.reals("busy") == Log{{0, 1}, {22, 0}});
}

TEST_CASE("preemption interrupts the lowest and latest in service", "[station]") {
  Preemptive bench({"channels", "3"});
  bench.job(0, 10, 0);
  bench.job(1, 10, 0);
  bench.job(2, 10, 1);
  bench.job(3, 2, 2);
  bench.run();
  CHECK(bench.entities("out") == Log{{5, 4}, {10, 1}, {12, 3}, {13, 2}});
}

TEST_CASE("an interrupted entity keeps its place in a full queue", "[station]") {
  Preemptive bench({"queue", "1"});
  bench.job(0, 4, 0);
  bench.job(1, 4, 0);
  bench.job(2, 4, 1);
  bench.job(3, 4, 1);
  bench.run();
  CHECK(bench.entities("out") == Log{{6, 3}, {8, 1}, {12, 2}});
  CHECK(bench.entities("rejected") == Log{{3, 4}});
  CHECK(bench.statistic("length").max == 2);
}

TEST_CASE("an interrupted entity does not abandon", "[station]") {
  Preemptive bench({"patience", "1"});
  bench.job(0, 2, 0);
  bench.job(1, 10, 1);
  bench.run();
  CHECK(bench.entities("out") == Log{{11, 2}, {12, 1}});
}

TEST_CASE("a closed station interrupts nobody until it opens", "[station]") {
  Preemptive bench;
  bench.job(0, 10, 0);
  bench.resize(1, 0);
  bench.job(2, 1, 1);
  bench.resize(4, 1);
  bench.run();
  CHECK(bench.entities("out") == Log{{5, 2}, {11, 1}});
}

TEST_CASE("a finished entity with no place blocks its channel", "[station]") {
  Station bench{{"service", "1"}, {"places", "1"}};
  bench.arrive_at({0, 0, 0});
  for (const double time : {4, 7, 10}) bench.free_at(time);
  bench.run();
  CHECK(bench.entities("out") == Log{{1, 1}, {4, 2}, {7, 3}});
  CHECK(bench.mean("stay") == Approx(4));
  CHECK(bench.mean("busy") == Approx(0.3));
  CHECK(bench.mean("blocked") == Approx(0.4));
  CHECK(bench.mean("utilization") == Approx(0.3));
  CHECK(bench.reals("inside") == Log{{0, 1}, {0, 2}, {0, 3}, {1, 2}, {4, 1}, {7, 0}});
  CHECK(bench.warnings().empty());
}

TEST_CASE("blocked entities leave in the order in which they finished", "[station]") {
  Station bench{{"service", "need"}, {"channels", "3"}, {"places", "1"}};
  for (const double need : {3, 2, 1}) bench.job(0, need);
  bench.free_at(5);
  bench.free_at(6);
  bench.run();
  CHECK(bench.entities("out") == Log{{1, 3}, {5, 2}, {6, 1}});
}

TEST_CASE("a place that was never taken is not given back, with a warning", "[station]") {
  Station bench{{"service", "1"}, {"places", "1"}};
  bench.free_at(0);
  bench.arrive_at({1, 1});
  bench.run();
  CHECK(bench.entities("out") == Log{{2, 1}});
  CHECK_THAT(bench.warnings().at(0), Contains("all \"places\" were free"));

  Station unbounded{{"service", "1"}};
  unbounded.free_at(0);
  unbounded.run();
  CHECK_THAT(unbounded.warnings().at(0), Contains("\"places\" is not given"));
}

TEST_CASE("capacity opens channels at once, and closes them as their work finishes", "[station]") {
  Station bench{{"service", "4"}, {"channels", "2"}};
  bench.arrive_at({0, 0, 0, 0});
  bench.resize(1, 0);
  bench.resize(6, 4);
  bench.run();
  CHECK(bench.entities("out") == Log{{4, 1}, {4, 2}, {10, 3}, {10, 4}});
  CHECK(bench.mean("utilization") == Approx((2.0 * 4 + 2 * 4) / (2 * 4 + 0 * 2 + 4 * 4)));
  CHECK(bench.statistic("utilization").max == 1);
}

TEST_CASE("capacity starts at channels", "[station]") {
  Station bench{{"service", "capacity"}, {"channels", "3"}};
  bench.arrive(0);
  bench.run();
  CHECK(bench.entities("out") == Log{{3, 1}});
}

TEST_CASE("the warm-up clears a station's statistics, but not its entities", "[station]") {
  Station bench({{"service", "15"}}, {.clock = {.until = seconds(40), .warmup = seconds(10)}});
  bench.arrive_at({0, 1});
  bench.run();
  CHECK(bench.count("arrived") == 0);
  CHECK(bench.count("served") == 2);
  CHECK(bench.count("wait") == 1);
  CHECK(bench.mean("wait") == Approx(14));
  CHECK(bench.mean("length") == Approx(5.0 / 30));
  CHECK(bench.mean("utilization") == Approx(20.0 / 30));
}

TEST_CASE("under a fixed step, services count from the clock, resumed ones too", "[station]") {
  Station bench({{"service", "need"}, {"discipline", "priority"}, {"preempt", "true"}},
                {.clock = {.until = seconds(10)}, .step = Period(std::chrono::seconds(1))});
  bench.job(0.2, 2.5, 0);
  bench.job(1.4, 0.5, 1);
  bench.run();
  CHECK(bench.entities("out") == Log{{3, 2}, {5, 1}});
  CHECK(bench.mean("busy") == Approx(0.4));
}

TEST_CASE("all of a station's wrong parameters are reported at once", "[station]") {
  CHECK_THAT(
      mistakes_in(
          "station",
          {{"service", "-1"}, {"channels", "0"}, {"queue", "1.5"}, {"places", "-2"}, {"preempt", "true"}}),
      Contains("\"service\" is -1") && Contains("\"channels\" is 0, but must be at least 1") &&
          Contains("\"queue\" is 1.5") && Contains("\"places\" is -2") && Contains("discipline: priority"));
  CHECK_THAT(mistakes_in("station", {{"queue", "-1"}, {"discipline", "fofo"}}),
             Contains("\"service\" is missing") && Contains("at least 0") && Contains("fifo"));
}

TEST_CASE("a missing attribute fails the run by its name", "[station]") {
  Station bench{{"service", "need"}};
  bench.arrive(1, {{"needs", 1}});
  CHECK_THROWS_WITH(bench.run(), Contains("no attribute \"need\""));
}

TEST_CASE("a priority that is a text fails the run", "[station]") {
  Station bench{{"service", "1"}, {"discipline", "priority"}};
  bench.arrive(1, {{"priority", "high"}});
  CHECK_THROWS_WITH(bench.run(), Contains(R"("priority" is "high", but must be a number)"));
}

TEST_CASE("a capacity that is no number of channels fails the run", "[station]") {
  Station bench{{"service", "1"}};
  bench.resize(1, GENERATE(-1.0, 1.5, std::nan("")));
  CHECK_THROWS_WITH(bench.run(), Contains("must be a whole number of channels"));
}

}  // namespace
}  // namespace aggsim::testing
