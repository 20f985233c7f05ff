#include <catch2/catch.hpp>
#include <cmath>

#include "tests/aggregates/library/entity_bench.hpp"

using namespace aggsim;
using namespace aggsim::testing;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

using Times = std::vector<Time>;

Times arrivals(const std::vector<Setting>& params, const BenchOptions& options = {}) {
  EntityBench bench("source", params, options);
  bench.run();
  return bench.times_of("out");
}

BenchOptions until(Time end) { return {.clock = {.until = end}}; }

// Whether the count is within five standard errors of a Poisson count with that mean.
bool is_about(std::ptrdiff_t count, double mean) {
  return std::fabs(static_cast<double>(count) - mean) <= 5 * std::sqrt(mean);
}

}  // namespace

TEST_CASE("the first entity comes after one interval unless first says otherwise", "[source]") {
  CHECK(arrivals({{"interval", "2"}}, until(6s)) == Times{2s, 4s, 6s});
  CHECK(arrivals({{"interval", "2"}, {"first", "0"}}, until(5s)) == Times{0s, 2s, 4s});
}

TEST_CASE("a source falls idle at its limit", "[source]") {
  CHECK(arrivals({{"interval", "2"}, {"limit", "2"}}) == Times{2s, 4s});
  CHECK(arrivals({{"interval", "2"}, {"limit", "0"}}).empty());
  CHECK(arrivals({Setting::list("times", {"1", "1", "1"}), {"limit", "2"}}) == Times{1s, 1s});
}

TEST_CASE("one event sends all the listed times that are due", "[source]") {
  EntityBench bench("source", {Setting::list("times", {"0.2", "400 ms", "1", "1.5"})}, {.step = Period(1s)});
  bench.run_until(5s);
  CHECK(bench.tags_of("out") == std::vector{Tag(1s), Tag(1s), Tag(1s), Tag(2s)});
  CHECK(bench.values_of<Entity>("out").front().created() == Time(1s));
  CHECK(bench.events() == 2);
  CHECK(bench.count("created") == 4);
}

TEST_CASE("listed times may be times of day and dates", "[source]") {
  const BenchOptions morning{.clock = {.origin = Origin{8h, true}}};
  CHECK(arrivals({Setting::list("times", {"8:30", "1 h", "1 pm", "1970-01-02"})}, morning) ==
        Times{30min, 1h, 5h, 16h});
}

TEST_CASE("attributes are evaluated in the order written", "[source]") {
  EntityBench bench(
      "source",
      {{"times", "3"},
       Setting::map("attributes", {{"kg", "now + 1"}, {"grams", "kg * 1000"}, {"kind", "'gold'"}})});
  bench.run();
  const Entity entity = bench.values_of<Entity>("out").at(0);
  CHECK(entity.get("grams") == Value(4000));
  CHECK(entity.get("kind") == Value("gold"));
}

TEST_CASE("adding a random attribute leaves the arrivals as they were", "[source]") {
  const Setting gaps{"interval", "exponential(1)"};
  CHECK(arrivals({gaps}, until(20s)) ==
        arrivals({gaps, Setting::map("attributes", {{"kg", "uniform(0, 1)"}})}, until(20s)));
}

TEST_CASE("each rate holds until the next, and the last until the first comes round", "[source]") {
  const Times times = arrivals(
      {Setting::map("rates", {{"20", "0"}, {"10", "4"}, {"30", "1"}}), {"repeat", "40"}}, until(4000s));
  const auto within = [&](double from, double to) {
    return std::ranges::count_if(times, [&](Time time) {
      const double phase = std::fmod(time.seconds(), 40);
      return phase >= from && phase < to;
    });
  };
  CHECK(times.front() >= Time(10s));
  CHECK(is_about(within(0, 10), 990));
  CHECK(is_about(within(10, 20), 4000));
  CHECK(within(20, 30) == 0);
  CHECK(is_about(within(30, 40), 1000));
}

TEST_CASE("a fixed step delays arrivals at given rates but loses none", "[source]") {
  const Setting rates = Setting::map("rates", {{"0", "5"}});
  CHECK(arrivals({rates}, {.clock = {.until = 100s}, .step = Period(1s)}).size() ==
        arrivals({rates}, until(100s)).size());
}

TEST_CASE("rates that are zero or tiny do not keep a source busy", "[source]") {
  CHECK(is_about(std::ssize(arrivals({Setting::map("rates", {{"0", "10"}, {"100", "0"}})})), 1000));
  CHECK(arrivals({Setting::map("rates", {{"0", "0"}}), {"repeat", "1"}}).empty());
  CHECK(arrivals({Setting::map("rates", {{"0", "1e-300"}}), {"repeat", "1"}}).empty());
  CHECK(arrivals({Setting::map("rates", {{"0", "1e-12"}}), {"repeat", "1"}, {"limit", "3"}}).size() == 3);
}

TEST_CASE("a source's mistakes are found before the run", "[source]") {
  const auto mistakes = [](const std::vector<Setting>& params) { return mistakes_in("source", params); };
  const Setting once{"times", "1"};
  CHECK_THAT(mistakes({}), Contains("give one of"));
  CHECK_THAT(mistakes({once, {"interval", "1"}}), Contains("cannot be used with"));
  CHECK_THAT(mistakes({once, {"first", "1"}, {"repeat", "1"}}),
             Contains("only with \"interval\"") && Contains("only with \"rates\""));
  CHECK_THAT(mistakes({once, {"limit", "-1"}}), Contains("negative"));
  CHECK_THAT(mistakes({Setting::list("times", {"2", "1", "-1", "8:00"})}),
             Contains("out of order") && Contains("negative") && Contains("origin"));
  CHECK_THAT(mistakes({Setting::map("rates", {{"0", "-1"}, {"60", "1"}, {"1 min", "1"}, {"2 h", "1"}}),
                       {"repeat", "1 h"}}),
             Contains("negative") && Contains("twice") && Contains("past \"repeat\""));
  CHECK_THAT(mistakes({once, Setting::map("attributes", {{"kind", "gold"}, {"a b", "1"}, {"now", "1"}})}),
             Contains("'gold'") && Contains("\"a b\"") && Contains("\"now\""));
}

TEST_CASE("a bad draw fails the run and names its parameter", "[source]") {
  CHECK_THROWS_WITH(arrivals({{"interval", "normal(0, 1)"}}), Contains("\"interval\""));
  CHECK_THROWS_WITH(arrivals({{"times", "0"}, Setting::map("attributes", {{"kg", "1 / now"}})}),
                    Contains("\"kg\""));
}
