#include <catch2/catch.hpp>
#include <deque>

#include "tests/aggregates/methods/stage.hpp"

using namespace aggsim;
using namespace aggsim::test;
using namespace std::chrono_literals;

namespace {

class Yard : public Stage {
 public:
  Activity::Parts job(const std::string& who, int priority = 0) {
    return {.when = [this] { return jobs > 0; },
            .start = [this, who] { take_job(who); },
            .duration = [] { return 3s; },
            .end = [this, who] { note(who + " ends"); },
            .priority = priority};
  }
  void take_job(const std::string& who) {
    --jobs;
    note(who + " starts");
  }

  int jobs = 0;
  std::deque<Activity> activities;
};

class Crew : public Stage {
 public:
  void work(std::size_t member) {
    --jobs;
    served.push_back(member);
    if (comes_back) idle.link(member);
  }
  void link_up_to(std::size_t count) {
    for (std::size_t member = 0; member < count; ++member) idle.link(member);
  }

  GroupedEvent idle{this, "idle", [this] { return jobs != 0; }, &Crew::work};
  int jobs = 0;
  bool comes_back = false;
  std::vector<std::size_t> served;
};

}  // namespace

TEST_CASE("an activity starts when its condition holds, and not again until it has ended") {
  Bench<Yard> bench;
  CHECK(play(bench, [](Yard& yard) {
          yard.activities.emplace_back(&yard, "load", yard.job("a"));
          yard.at(1s, [&] { yard.jobs = 2; });
        }) == Notes{"a starts 1", "a ends 4", "a starts 4", "a ends 7"});
}

TEST_CASE("activities that want the same job get it by priority, then in order of making") {
  Bench<Yard> bench;
  CHECK(play(bench, [](Yard& yard) {
          yard.activities.emplace_back(&yard, "a", yard.job("a"));
          yard.activities.emplace_back(&yard, "b", yard.job("b"));
          yard.activities.emplace_back(&yard, "c", yard.job("c", 1));
          yard.jobs = 2;
        }) == Notes{"c starts 0", "a starts 0", "c ends 3", "a ends 3"});
}

TEST_CASE("a cancelled activity gives the time it still needed, and has no end action") {
  Bench<Yard> bench;
  CHECK(play(bench, [](Yard& yard) {
          Activity& load = yard.activities.emplace_back(&yard, "load", yard.job("a"));
          yard.jobs = 1;
          yard.at(1s, [&] {
            CHECK(load.cancel() == 2s);
            CHECK(!load.under_way());
            CHECK(load.cancel() == 0s);
          });
        }) == Notes{"a starts 0"});
}

TEST_CASE("an activity needs a condition and a duration, but no actions") {
  Bench<Yard> bench;
  Aggregate* yard = &bench.aggregate();
  CHECK_THROWS_WITH(Activity(yard, "load", {}), Catch::Contains("\"load\" needs both"));

  const Activity rest(yard, "rest", {.when = [] { return true; }, .duration = [] { return 2s; }});
  bench.run_until(5s);
  CHECK(rest.under_way());
}

TEST_CASE("a grouped event serves components in order of linking, while its condition holds") {
  Bench<Crew> bench;
  play(bench, [](Crew& crew) {
    for (const std::size_t member : {7, 2, 7, 9, 4, 5}) crew.idle.link(member);
    crew.idle.unlink(9);
    crew.idle.unlink(100);
    crew.jobs = 3;
  });
  CHECK(bench->served == std::vector<std::size_t>{7, 2, 4});
  CHECK(bench->idle.size() == 1);
  CHECK(bench->idle.is_linked(5));
}

TEST_CASE("the tests of a grouped event do not grow with the number of components") {
  const auto tests_with = [](std::size_t members) {
    Bench<Crew> bench;
    play(bench, [members](Crew& crew) {
      crew.link_up_to(members);
      crew.at(1s, [&] { crew.jobs = 3; });
    });
    return bench.condition_tests();
  };
  // One at the start. At 1 s: one that lists it, one after each job, and one as the scan repeats.
  CHECK(tests_with(10) == 6);
  CHECK(tests_with(10'000) == 6);
}

TEST_CASE("more components than max_microsteps can be served at one tag") {
  Bench<Crew> bench({.clock = {.max_microsteps = 10}}, {});
  play(bench, [](Crew& crew) {
    crew.link_up_to(100);
    crew.jobs = 100;
  });
  CHECK(bench->served.size() == 100);
}

TEST_CASE("a grouped event that never settles fails the run by name") {
  Bench<Crew> bench({.clock = {.max_microsteps = 10}}, {});
  const auto endless = [](Crew& crew) {
    crew.link_up_to(2);
    crew.comes_back = true;
    crew.jobs = -1;
  };
  CHECK_THROWS_WITH(play(bench, endless), Catch::Contains("\"idle\""));
}
