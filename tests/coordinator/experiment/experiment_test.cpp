#include <unistd.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <random>

#include "coordinator/experiment/journal.hpp"
#include "coordinator/experiment/json.hpp"
#include "coordinator/experiment/progress_bar.hpp"
#include "coordinator/experiment/replication_scheduler.hpp"
#include "coordinator/results/csv.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;
using Catch::Matchers::Contains;

Estimate estimate_of(std::initializer_list<double> values) {
  Mean mean;
  for (const double value : values) mean.add(value);
  return mean.estimate();
}

TEST_CASE("an interval is Student's, at 95%", "[experiment]") {
  // The tables give t = 12.7062 for one degree of freedom, and 2.77645 for four.
  CHECK(*estimate_of({1, 3}).high == Approx(2 + 12.7062).epsilon(1e-5));
  const Estimate five = estimate_of({1, 2, 3, 4, 5});
  CHECK(five.n == 5);
  CHECK(five.estimate == 3);
  CHECK(*five.low == Approx(3 - 2.77645 * std::sqrt(0.5)).epsilon(1e-5));
}

TEST_CASE("one value has no interval, and none has no estimate", "[experiment]") {
  CHECK(estimate_of({7}).estimate == 7);
  CHECK_FALSE(estimate_of({7}).low);
  CHECK_FALSE(estimate_of({}).estimate);
}

TEST_CASE("equal values have no spread, and a large offset hides none", "[experiment]") {
  CHECK(estimate_of({0.1, 0.1, 0.1}).low == 0.1);
  CHECK(estimate_of({0.1, 0.1, 0.1}).high == 0.1);
  CHECK(*estimate_of({1e12 + 1, 1e12 + 3}).high - 1e12 == Approx(14.7062).epsilon(1e-4));
}

TEST_CASE("a sweep splits at commas outside brackets and quotes", "[experiment]") {
  CHECK(parse_sweep(" pace = uniform(1, 2), 3 min ").values == Texts{"uniform(1, 2)", "3 min"});
  CHECK(parse_sweep("a=[1, 2],{x: 1, y: 2}").values == Texts{"[1, 2]", "{x: 1, y: 2}"});
  CHECK(parse_sweep("a='x,)',o'neil,o'hara").values == Texts{"'x,)'", "o'neil", "o'hara"});
  CHECK(parse_sweep("a=-1..1,5,../t.csv").values == Texts{"-1", "0", "1", "5", "../t.csv"});
}

TEST_CASE("a sweep that makes no sense says why", "[experiment]") {
  CHECK_THROWS_WITH(parse_sweep("a="), Contains("empty"));
  CHECK_THROWS_WITH(parse_sweep("a=1,,2"), Contains("extra comma"));
  CHECK_THROWS_WITH(parse_sweep("a=f(1,2"), Contains("brackets"));
  CHECK_THROWS_WITH(parse_sweep("a=1..3,2"), Contains("twice"));
  CHECK_THROWS_WITH(parse_sweep("a=3..1"), Contains("lower end first"));
  CHECK_THROWS_WITH(parse_sweep("a=1..9223372036854775807"), Contains("limit"));
}

// A made-up run, of which some fail and some lack the figure.
RunResult outcome_of(std::uint64_t run, std::size_t scenarios) {
  std::mt19937_64 random(run);
  RunResult outcome{.replication = run / scenarios};
  if (random() % 20 == 0) return outcome;
  outcome.ending = Ending::until;
  Figures wait{.kind = Figures::Kind::tally};
  if (random() % 10 != 0) wait.mean = 1 + static_cast<double>(random() % 1000) / 777;
  outcome.aggregates.push_back({.name = "desk", .statistics = {{"wait", wait}}});
  return outcome;
}

template <class Outcome>
ExperimentResult run_shuffled(const Plan& plan, std::size_t scenarios, unsigned seed,
                              const Outcome& outcome) {
  ExperimentResult result;
  result.scenarios.resize(scenarios);
  ReplicationScheduler scheduler(plan, result, 0);
  std::mt19937 random(seed);
  std::vector<std::uint64_t> under_way;
  while (!scheduler.enough()) {
    while (under_way.size() < plan.jobs) {
      const std::optional<std::uint64_t> run = scheduler.claim();
      if (!run) break;
      under_way.push_back(*run);
    }
    std::swap(under_way.at(random() % std::max<std::size_t>(under_way.size(), 1)), under_way.back());
    scheduler.enter(under_way.back(), outcome(under_way.back(), scenarios));
    under_way.pop_back();
  }
  scheduler.close();
  return result;
}

TEST_CASE("estimates and the stopping point do not depend on the order in which runs end", "[experiment]") {
  Plan plan{.precisions = {{"desk.wait", "mean", 0.05, true}}, .replications = 10, .most_replications = 1000};
  const ExperimentResult in_order = run_shuffled(plan, 3, 0, outcome_of);
  CHECK(in_order.scenarios[0].replications > 30);
  CHECK(in_order.scenarios[0].replications < 500);
  for (plan.jobs = 2; plan.jobs < 30; ++plan.jobs)
    CHECK(to_json(run_shuffled(plan, 3, plan.jobs, outcome_of)) == to_json(in_order));
}

TEST_CASE("a difference rests on the replications in which both scenarios have the figure", "[experiment]") {
  const auto mean_in = [](std::uint64_t run) {
    const RunResult outcome = outcome_of(run, 2);
    return outcome.aggregates.empty() ? std::nullopt : outcome.aggregates[0].statistics[0].figures.mean;
  };
  Mean expected;
  for (std::uint64_t run = 0; run < 200; run += 2) {
    if (mean_in(run) && mean_in(run + 1)) expected.add(*mean_in(run + 1) - *mean_in(run));
  }
  const ExperimentResult result =
      run_shuffled({.replications = 100, .most_replications = 100}, 2, 0, outcome_of);
  const FigureEstimate& mean = result.scenarios[1].statistics[0].figures[1];
  CHECK(mean.difference.n == expected.estimate().n);
  CHECK(mean.difference.n < mean.value.n);
  CHECK(mean.difference.low == expected.estimate().low);
}

TEST_CASE("a scenario that keeps failing is given up, and the others go on", "[experiment]") {
  const auto first_fails = [](std::uint64_t run, std::size_t scenarios) {
    return RunResult{.replication = run / scenarios, .ending = run % 2 == 0 ? Ending::failed : Ending::idle};
  };
  const ExperimentResult result =
      run_shuffled({.replications = 300, .most_replications = 300, .jobs = 7}, 2, 1, first_fails);
  CHECK(result.scenarios[0].failures.size() == limits::failures);
  CHECK(result.scenarios[1].replications == 300);
  CHECK(result.ending == ExperimentResult::Ending::failed);
}

TEST_CASE("jobs do not run far ahead of a slow run", "[experiment]") {
  const Plan plan{.replications = 100, .most_replications = 100, .jobs = 2};
  ExperimentResult result;
  result.scenarios.emplace_back().model.aggregates.resize(10'000);
  ReplicationScheduler scheduler(plan, result, 0);
  std::size_t claimed = 0;
  while (scheduler.claim()) ++claimed;
  CHECK(claimed == 4);
}

TEST_CASE("the time left is reckoned from the runs that were made, not read", "[experiment]") {
  CHECK(progress_text(50, 200, 10, 2) == "[#####---------------] 50 of 200 runs, about 30 s left");
  CHECK(progress_text(0, 2, 0, 600) == "[--------------------] 0 of 2 runs, 10 min so far");
}

TEST_CASE("text that a spreadsheet would compute stays text, and a number stays a number", "[experiment]") {
  CHECK(CsvRow().text("=1+1").text(" @a").text("a\"b,c").text("x;=1").line() ==
        "'=1+1,' @a,\"a\"\"b,c\",\"x;=1\"\n");
  CHECK(CsvRow().value("-1.5").value("-1+2").value("-inf").number({}).number(1e5).line() ==
        "-1.5,'-1+2,'-inf,,100000\n");
}

struct JournalFile {
  ~JournalFile() { fs::remove(path); }

  Texts records() const {
    Journal journal(path);
    Texts found;
    journal.scan([&](Journal::Key, Journal::Offset offset) { found.push_back(journal.read(offset)); });
    return found;
  }

  void append(const Texts& texts) const {
    Journal journal(path);
    journal.scan([](Journal::Key, Journal::Offset) {});
    for (const std::string& text : texts) journal.append({}, text);
  }

  fs::path path = fs::temp_directory_path() / ("aggsim-journal-" + std::to_string(getpid()));
};

TEST_CASE_METHOD(JournalFile, "a journal cut at any byte keeps its whole records, and goes on",
                 "[experiment]") {
  append({"first"});
  const std::uintmax_t first_end = fs::file_size(path);
  append({"the second"});
  for (std::uintmax_t length = fs::file_size(path); length-- > 0;) {
    fs::remove(path);
    append({"first", "the second"});
    fs::resize_file(path, length);
    append({"3"});
    CHECK(records() == (length >= first_end ? Texts{"first", "3"} : Texts{"3"}));
  }
}

TEST_CASE_METHOD(JournalFile, "a damaged record is not read", "[experiment]") {
  append({"first", "second"});
  std::fstream(path).seekp(-2, std::ios::end).put('x');
  CHECK(records() == Texts{"first"});
}

TEST_CASE_METHOD(JournalFile, "a journal that is open, or of another format, is refused", "[experiment]") {
  std::ofstream(path) << "aggsim saved runs, format 2\n";
  CHECK_THROWS_WITH(records(), Contains("cannot read"));
  const Journal holder(path);
  CHECK_THROWS_WITH(records(), Contains("in use"));
}

}  // namespace
}  // namespace aggsim::coordinator
