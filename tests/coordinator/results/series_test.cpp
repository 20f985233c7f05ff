#include "coordinator/results/series.hpp"

#include <aggsim/random_stream.hpp>
#include <catch2/catch.hpp>

namespace aggsim::coordinator {
namespace {

// A run of one station, whose queue had this history.
RunResult run_with(Series series, double end) {
  RunResult run{.ending = Ending::until, .end = Time(Unit().times(end))};
  run.aggregates.push_back({.name = "desk", .type = "station"});
  run.aggregates[0].statistics.push_back(
      {"length", {.kind = Figures::Kind::level, .series = std::move(series)}});
  return run;
}

// An M/M/1 queue that starts empty, and serves one a second.
RunResult markov_queue(double load, double end, std::uint64_t seed) {
  RandomStream random(seed, 0, "desk", "test");
  Series series;
  double length = 0;
  double now = 0;
  while (now < end) {
    series.push_back({now, length, length, length});
    now += random.exponential(1 / (1 + load));
    length = std::max(0.0, length + (random.uniform(0, 1 + load) < load ? 1 : -1));
  }
  return run_with(coarsen(series, 0, end, 300), end);
}

int warnings_in(int runs, double load, double end) {
  int count = 0;
  for (int seed = 0; seed < runs; ++seed)
    count += growing_queues(markov_queue(load, end, seed)).empty() ? 0 : 1;
  return count;
}

// 1,000 s of a length that is a function of the time.
RunResult run_of(int (*length_at)(int)) {
  Series series;
  for (int time = 0; time < 1000; ++time) {
    const double length = length_at(time);
    series.push_back({static_cast<double>(time), length, length, length});
  }
  return run_with(series, 1000);
}

TEST_CASE("a stable queue is not taken for a growing one, however busy it is and however short the run") {
  const double load = GENERATE(0.8, 0.95, 0.99);
  const double end = GENERATE(30, 300, 3000);
  CAPTURE(load, end);
  CHECK(warnings_in(200, load, end) == 0);
}

TEST_CASE("a queue that gets a fifth more than it can serve is found within 5,000 services") {
  CHECK(warnings_in(200, 1.2, 5000) >= 190);
}

TEST_CASE("steady growth is reported first, with its name and rate") {
  RunResult run = run_of([](int time) { return time / 10; });
  run.warnings = {"another"};
  warn_of_growth(run);
  REQUIRE(run.warnings.size() == 2);
  CHECK_THAT(run.warnings[0],
             Catch::StartsWith("the queue desk.length grows without bound: it gained 0.1 per s"));
}

TEST_CASE("growth that begins half way is found") {
  CHECK(growing_queues(run_of([](int time) { return std::max(0, time - 450); })).size() == 1);
}

TEST_CASE("a queue that levels off, or empties each day, does not grow") {
  CHECK(growing_queues(run_of([](int time) { return std::min(time, 700); })).empty());
  CHECK(growing_queues(run_of([](int time) { return time % 250; })).empty());
}

TEST_CASE("a rise within the warm-up does not count") {
  RunResult run = run_of([](int time) { return time / 10; });
  run.clock.warmup = Time(Unit().times(950));
  CHECK(growing_queues(run).empty());
}

TEST_CASE("a queue that drains only because its source has ended still grew") {
  RunResult run = run_of([](int time) { return std::min(time, 999 - time); });
  run.aggregates.push_back({.name = "door", .type = "source", .local_time = Time(Unit().times(500))});
  CHECK(growing_queues(run).empty());
  run.ending = Ending::idle;
  CHECK(growing_queues(run).size() == 1);
}

TEST_CASE("a rising level that is no queue, or whose station turns entities away, is left alone") {
  RunResult run = run_of([](int time) { return time; });
  SECTION("another name") { run.aggregates[0].statistics[0].name = "temperature"; }
  SECTION("a full queue") { run.aggregates[0].statistics.push_back({"rejected", {.count = 1}}); }
  CHECK(growing_queues(run).empty());
}

TEST_CASE("a coarser series keeps its peak and its mean") {
  const RunResult run = run_of([](int time) { return time == 333 ? 1001 : 1; });
  const Series coarse = coarsen(run.aggregates[0].statistics[0].figures.series, 0, 1000, 10);
  REQUIRE(coarse.size() == 10);
  CHECK(coarse[3].start == 300);
  CHECK(coarse[3].min == 1);
  CHECK(coarse[3].max == 1001);
  CHECK(coarse[3].mean == Approx(11));
}

TEST_CASE("a long stretch is not smeared by the short ones before it") {
  const Series coarse = coarsen({{0, 9, 9, 9}, {1, 7, 7, 7}, {2, 0, 0, 0}}, 0, 1000, 10);
  REQUIRE(coarse.size() == 2);
  CHECK(coarse[1].start == 2);
  CHECK(coarse[1].max == 0);
}

}  // namespace
}  // namespace aggsim::coordinator
