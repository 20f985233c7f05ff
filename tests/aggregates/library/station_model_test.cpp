// Seeded runs of the station beside a plain model of it, which keeps one list and searches it for everything.
#include <aggsim/random_stream.hpp>
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <tuple>

#include "tests/aggregates/library/entity_bench.hpp"

namespace aggsim::testing {
namespace {

constexpr int none = 1'000'000;  // As a limit or a patience.
constexpr int until = 120;

struct Scenario {
  struct Signal {
    std::string port;
    int need, priority, patience, capacity;
  };

  std::string discipline;
  bool preempt, impatient;
  int channels, queue, places;
  std::multimap<int, Signal> signals;
};

Scenario random_scenario(std::uint64_t seed) {
  RandomStream random(seed, 0, "test", "station");
  const auto draw = [&](int low, int high) { return static_cast<int>(random.uniform_int(low, high)); };
  const std::vector<std::string> disciplines = {"fifo", "lifo", "shortest", "priority", "priority"};
  const int kind = draw(0, 4);
  Scenario scenario{.discipline = disciplines[kind],
                    .preempt = kind == 4,
                    .impatient = draw(0, 1) == 0,
                    .channels = draw(0, 3) == 0 ? 9 : draw(1, 3),
                    .queue = draw(0, 1) == 0 ? none : draw(0, 4),
                    .places = draw(0, 1) == 0 ? none : draw(1, 3)};
  const auto add = [&](const std::string& port, int count) {
    for (int i = 0; i < count; ++i) {
      scenario.signals.emplace(
          draw(0, 80), Scenario::Signal{port, draw(0, 3 * scenario.channels), draw(-2, 2), draw(0, 25),
                                        draw(0, scenario.channels + 1)});
    }
  };
  add("in", draw(20, 90));
  add("capacity", draw(0, 1) * 8);
  add("freed", scenario.places == none ? 0 : 60);
  return scenario;
}

class PlainStation {
 public:
  explicit PlainStation(const Scenario& given) : scenario(given), capacity(given.channels) {
    for (int time = 0; time < until; ++time) {
      for (now = {time, 0}; now.second < 2 || next_due() != nullptr; ++now.second) {
        while (Job* job = next_due()) happen(*job);
        if (now.second != 1) continue;
        const auto [first, last] = scenario.signals.equal_range(time);
        std::for_each(first, last, [&](const auto& entry) { take(entry.second); });
      }
      areas["length"] += count(waiting);
      areas["busy"] += count(serving);
      areas["blocked"] += count(blocked);
      areas["present"] += std::max(capacity, count(serving) + count(blocked));
    }
  }

  std::map<std::string, Log> logs;
  std::map<std::string, double> areas;
  std::vector<double> waits;

 private:
  enum State { waiting, serving, blocked, gone };
  using Moment = std::pair<int, int>;  // Time and microstep.
  struct Job {
    int id, arrived, left, priority;
    State state = waiting;
    bool started = false;
    Moment due{none, 0};
    int order = 0;  // Of scheduling, and once blocked, of finishing.
  };

  int count(State state) const { return static_cast<int>(std::ranges::count(jobs, state, &Job::state)); }

  template <class Test, class Key>
  Job* least(Test test, Key key) {
    Job* best = nullptr;
    for (Job& job : jobs) {
      if (test(job) && (best == nullptr || key(job) < key(*best))) best = &job;
    }
    return best;
  }
  Job* next_due() {
    return least([&](const Job& job) { return job.state < blocked && job.due == now; },
                 [](const Job& job) { return std::pair(job.state == waiting, job.order); });
  }
  Job* next_in_line() {
    return least(
        [](const Job& job) { return job.state == waiting; },
        [&](const Job& job) {
          const std::string& way = scenario.discipline;
          return way == "lifo" ? -job.id : way == "shortest" ? job.left : way == "fifo" ? 0 : -job.priority;
        });
  }

  void schedule(Job& job, int delay) {
    job.due = delay == 0 ? Moment{now.first, now.second + 1} : Moment{now.first + delay, 0};
    job.order = ++sequence;
  }
  void send(const std::string& port, Job& job) {
    job.state = gone;
    logs[port].emplace_back(now.first, job.id);
  }

  void happen(Job& job) {
    if (job.state == waiting) send("abandoned", job);
    if (job.state == serving) job.state = blocked;
    job.order = ++sequence;
    settle();
    report();
  }

  void take(const Scenario::Signal& signal) {
    if (signal.port == "capacity") capacity = signal.capacity;
    if (signal.port == "freed") downstream = std::max(0, downstream - 1);
    if (signal.port == "in") {
      jobs.push_back({static_cast<int>(jobs.size()) + 1, now.first, signal.need, signal.priority});
      if (scenario.impatient) schedule(jobs.back(), signal.patience);
    }
    settle();
    if (signal.port == "in" && !jobs.back().started && count(waiting) > scenario.queue)
      send("rejected", jobs.back());
    report();
  }

  void settle() {
    Job* done =
        least([](const Job& job) { return job.state == blocked; }, [](const Job& job) { return job.order; });
    if (done != nullptr && downstream < scenario.places) {
      ++downstream;
      send("out", *done);
    }
    while (Job* job = next_in_line()) {
      if (count(serving) + count(blocked) >= capacity && !interrupt_for(*job)) break;
      if (!std::exchange(job->started, true)) waits.push_back(now.first - job->arrived);
      job->state = serving;
      schedule(*job, job->left);
    }
  }

  bool interrupt_for(const Job& urgent) {
    Job* weakest =
        least([&](const Job& job) { return job.state == serving && job.priority < urgent.priority; },
              [](const Job& job) { return std::pair(job.priority, -job.id); });
    if (!scenario.preempt || capacity == 0 || weakest == nullptr) return false;
    weakest->left = weakest->due.first - now.first;
    weakest->due = {none, 0};
    weakest->state = waiting;
    return true;
  }

  void report() {
    const auto output = [&](const std::string& port, int value) {
      Log& log = logs[port];
      if (value != (log.empty() ? 0 : log.back().second)) log.emplace_back(now.first, value);
    };
    output("length", count(waiting));
    output("busy", count(serving));
    output("inside", count(waiting) + count(serving) + count(blocked));
  }

  const Scenario& scenario;
  std::vector<Job> jobs;
  Moment now;
  int capacity;
  int downstream = 0;
  int sequence = 0;
};

std::vector<Setting> params_of(const Scenario& scenario) {
  std::vector<Setting> params = {{"service", "need"},
                                 {"discipline", scenario.discipline},
                                 {"preempt", scenario.preempt ? "true" : "false"},
                                 {"channels", std::to_string(scenario.channels)}};
  if (scenario.impatient) params.emplace_back("patience", "patience");
  if (scenario.queue != none) params.emplace_back("queue", std::to_string(scenario.queue));
  if (scenario.places != none) params.emplace_back("places", std::to_string(scenario.places));
  return params;
}

void play(const Scenario& scenario, EntityBench& bench) {
  for (const auto& [time, signal] : scenario.signals) {
    if (signal.port == "capacity") bench.send<Real>("capacity", seconds(time), signal.capacity);
    if (signal.port == "freed") bench.send("freed", seconds(time), Entity());
    if (signal.port == "in") {
      bench.arrive(time,
                   {{"need", signal.need}, {"priority", signal.priority}, {"patience", signal.patience}});
    }
  }
  bench.run_until(Time::from_ns(seconds(until).ns() - 1));
}

TEST_CASE("a station agrees with a plain model of it in every mix of its features", "[station]") {
  const std::uint64_t seed = GENERATE(range(0, 400));
  CAPTURE(seed);
  const Scenario scenario = random_scenario(seed);
  PlainStation plain(scenario);
  EntityBench bench("station", params_of(scenario));
  play(scenario, bench);

  for (const char* port : {"out", "rejected", "abandoned"}) REQUIRE(bench.entities(port) == plain.logs[port]);
  for (const char* port : {"length", "busy", "inside"}) REQUIRE(bench.reals(port) == plain.logs[port]);
  for (const char* level : {"length", "busy", "blocked"}) {
    CHECK(bench.mean(level) == Approx(plain.areas[level] / until));
  }
  CHECK(bench.mean("utilization") == Approx(plain.areas["busy"] / plain.areas["present"]));
  CHECK(bench.count("wait") == plain.waits.size());
  CHECK(bench.statistic("wait").max == std::ranges::max(plain.waits));
}

}  // namespace
}  // namespace aggsim::testing
