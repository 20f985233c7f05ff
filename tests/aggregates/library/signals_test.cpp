#include <catch2/catch.hpp>
#include <cmath>

#include "tests/aggregates/library/entity_bench.hpp"

using namespace aggsim;
using namespace aggsim::testing;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

// An ode of the one state x.
std::vector<Setting> ode_of(const char* start, const char* rate, const char* period) {
  return {Setting::map("states", {{"x", start}}),
          Setting::map("rates", {{"x", rate}}),
          {"period", period},
          {"inputs", "u"}};
}

double solved(const std::vector<Setting>& params, Time end, const BenchOptions& options = {}) {
  EntityBench bench("ode", params, options);
  bench.run_until(end);
  return bench.values_of<Real>("x").back();
}

Approx exactly(double value) { return Approx(value).epsilon(1e-9); }

}  // namespace

TEST_CASE("a table sends each value at its time, whatever the order written", "[signals]") {
  EntityBench bench("table", {Setting::map("points", {{"1 min", "2"}, {"0", "1"}})});
  bench.run();
  CHECK(bench.reals("out") == Log{{0, 1}, {60, 2}});
  CHECK(bench.tags_of("out").front() == Tag());
}

TEST_CASE("a table repeats on multiples of the unrounded period", "[signals]") {
  EntityBench bench("table", {Setting::map("points", {{"0", "1"}, {"0.1", "0"}}), {"repeat", "1/3"}});
  bench.run_until(1s);
  CHECK(bench.values_of<Real>("out") == std::vector<Real>{1, 0, 1, 0, 1, 0, 1});
  CHECK(bench.times_of("out").back() == Time(1s));
}

TEST_CASE("a formula sends at the start and once for all the inputs of a tag", "[signals]") {
  EntityBench bench("formula", {Setting::list("inputs", {"a", "b"}), {"value", "1 + a * b"}});
  bench.send("a", 1s, Real{2});
  bench.send("b", 1s, Real{3});
  bench.send("b", 2s, Real{3});
  bench.run();
  CHECK(bench.reals("out") == Log{{0, 1}, {1, 7}, {2, 7}});
}

TEST_CASE("a watch fires when its condition turns true, not while it is true", "[signals]") {
  EntityBench bench("watch", {{"inputs", "x"}, {"when", "x >= 3"}});
  for (const auto& [time, value] : Log{{1, 2}, {2, 3}, {3, 4}, {4, 0}, {4, 5}, {5, 1}, {6, 9}}) {
    bench.send("x", seconds(time), value);
  }
  bench.run();
  CHECK(bench.times_of("out") == std::vector<Time>{2s, 6s});
  CHECK(bench.count("fired") == 2);
  CHECK(bench.warnings().empty());
}

TEST_CASE("a watch that is true before any input comes fires and warns", "[signals]") {
  EntityBench bench("watch", {{"inputs", "x"}, {"when", "x < 1"}});
  bench.run();
  CHECK(bench.count("fired") == 1);
  CHECK_THAT(bench.warnings().at(0), Contains("now > 0"));
}

TEST_CASE("a watch with a step sees the clock at each", "[signals]") {
  EntityBench bench("watch", {{"when", "now % 10 >= 2.5"}}, {.step = Period(1s)});
  bench.run_until(20s);
  CHECK(bench.times_of("out") == std::vector<Time>{3s, 13s});
}

TEST_CASE("a probe weights its input by time", "[signals]") {
  EntityBench bench("probe", {});
  bench.send("in", 0s, Real{2});
  bench.send("in", 3s, Real{6});
  bench.run_until(4s);
  CHECK(bench.mean("value") == 3);
  CHECK(bench.statistic("value").min == 2);
}

TEST_CASE("an ode sends at 0 and at each period, at microstep 0", "[ode]") {
  EntityBench bench("ode", ode_of("1", "-x", "0.5"));
  bench.send("u", 500ms, Real{1});
  bench.run_until(1s);
  CHECK(bench.tags_of("x") == std::vector{Tag(0s), Tag(500ms), Tag(1s)});
  CHECK(bench.values_of<Real>("x").front() == 1);
}

TEST_CASE("an ode under a longer step sends once a step", "[ode]") {
  EntityBench bench("ode", ode_of("0", "2", "0.3"), {.step = Period(1s)});
  bench.run_until(2s);
  CHECK(bench.tags_of("x") == std::vector{Tag(0s), Tag(1s), Tag(2s)});
  CHECK(bench.values_of<Real>("x").back() == exactly(4));
}

TEST_CASE("an ode is right to 1e-9 whatever its period", "[ode]") {
  const char* period = GENERATE("0.01", "10");
  CHECK(solved(ode_of("1", "-x", period), 10s) == exactly(std::exp(-10)));
  CHECK(solved(ode_of("1", "x", period), 10s) == exactly(std::exp(10)));
  CHECK(solved(ode_of("0", "cos(now)", period), 10s) == exactly(std::sin(10)));
  CHECK(solved(ode_of("0", "1000 * (1 - x)", period), 10s) == exactly(1));
  CHECK(solved({Setting::map("states", {{"x", "1"}, {"v", "0"}}),
                Setting::map("rates", {{"v", "-x"}, {"x", "v"}}),
                {"period", period}},
               100s) == exactly(std::cos(100)));
}

TEST_CASE("an ode's rates are per clock unit", "[ode]") {
  CHECK(solved(ode_of("0", "30 / 1 h", "1 h"), 2h, {.clock = {.unit = Unit(1min)}}) == exactly(60));
}

TEST_CASE("an ode takes an input when it comes, between samples", "[ode]") {
  EntityBench bench("ode", ode_of("0", "u", "1"));
  bench.send("u", 0s, Real{2});
  bench.send("u", 600ms, Real{4});
  bench.run_until(1s);
  CHECK(bench.values_of<Real>("x").back() == exactly(2.8));
}

TEST_CASE("an ode steps over a jump in its rate", "[ode]") {
  CHECK(solved(ode_of("0", "if(now < 1000.5, 0, 1e6)", "100"), 1100s) == exactly(99.5e6));
  CHECK(solved(ode_of("1", "if(x > 0, -1, 0)", "2"), 2s) == Approx(0).margin(1e-9));
  CHECK(solved(ode_of("1", "-sqrt(max(x, 0))", "3"), 3s) == Approx(0).margin(1e-9));
}

TEST_CASE("an ode that cannot go on says which state and why", "[ode]") {
  CHECK_THROWS_WITH(solved(ode_of("1", "x * x", "2"), 2s), Contains("\"x\"") && Contains("finite"));
  CHECK_THROWS_WITH(solved(ode_of("1", "1 / u", "2"), 2s), Contains("1 / u") && Contains("division"));
  CHECK_THROWS_WITH(solved(ode_of("1", "if(x > 0, -1, 1)", "2"), 2s), Contains("back and forth"));
}

TEST_CASE("the mistakes of a real-signal type are found before the run", "[signals]") {
  CHECK_THAT(
      mistakes_in("ode", {Setting::map("states", {{"level", "1"}, {"u", "0"}, {"y", "a"}, {"z", "0"}}),
                          Setting::map("rates", {{"levle", "1"}, {"y", "lvel"}, {"z", "normal(0, 1)"}}),
                          {"period", "1"},
                          {"inputs", "u"}}),
      Contains("input too") && Contains("not in \"states\"; did you mean \"level\"") &&
          Contains("none for the state \"level\"") && Contains("neither a state") && Contains("random") &&
          Contains("\"a\" means nothing"));
  CHECK_THAT(mistakes_in("formula", {Setting::list("inputs", {"a", "a", "now"}), {"value", "b"}}),
             Contains("twice") && Contains("\"now\"") && Contains("\"b\""));
  CHECK_THAT(mistakes_in("table", {}), Contains("give one of"));
  CHECK_THAT(mistakes_in("table", {Setting::list("points", {"1"})}), Contains("must map times"));
  CHECK_THAT(mistakes_in("probe", {Setting::map("units", {{"inn", "m"}})}), Contains("did you mean \"in\""));
}
