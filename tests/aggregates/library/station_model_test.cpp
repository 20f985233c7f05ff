// Seeded runs of the station beside a plain model of it, which keeps one list and searches it for everything.
#include <aggsim/random_stream.hpp>
#include <algorithm>
#include <catch2/catch.hpp>
#include <deque>
#include <functional>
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
    int need, setup, priority, patience, capacity;
  };

  std::string discipline;  // Or "order_by", for the lowest `patience`.
  bool preempt, impatient, pauses, has_setups, fails_when_busy;
  int channels, queue, places;
  int admit_below;  // Entities inside.
  int up, repair;
  std::multimap<int, Signal> signals;
};

Scenario random_scenario(std::uint64_t seed) {
  RandomStream random(seed, 0, "test", "station");
  const auto draw = [&](int low, int high) { return static_cast<int>(random.uniform_int(low, high)); };
  const std::vector<std::string> disciplines = {"fifo",     "lifo",     "shortest",
                                                "order_by", "priority", "priority"};
  const int kind = draw(0, 5);
  Scenario scenario{.discipline = disciplines[kind],
                    .preempt = kind == 5,
                    .impatient = draw(0, 1) == 0,
                    .pauses = draw(0, 1) == 0,
                    .has_setups = draw(0, 1) == 0,
                    .fails_when_busy = draw(0, 1) == 0,
                    .channels = draw(0, 3) == 0 ? 9 : draw(1, 3),
                    .queue = draw(0, 1) == 0 ? none : draw(0, 4),
                    .places = draw(0, 1) == 0 ? none : draw(1, 3),
                    .admit_below = draw(0, 2) == 0 ? draw(2, 12) : none,
                    .up = draw(0, 1) == 0 ? none : draw(1, 20),
                    .repair = draw(0, 6)};
  const auto add = [&](const std::string& port, int count) {
    for (int i = 0; i < count; ++i) {
      scenario.signals.emplace(draw(0, 80),
                               Scenario::Signal{port, draw(0, 3 * scenario.channels), draw(0, 3), draw(-2, 2),
                                                draw(0, 25), draw(0, scenario.channels + 1)});
    }
  };
  add("in", draw(20, 90));
  add("capacity", draw(0, 2) * 6);
  add("freed", scenario.places == none ? 0 : 60);
  return scenario;
}

class PlainStation {
 public:
  explicit PlainStation(const Scenario& given) : scenario(given) {
    resize(given.channels);
    for (int time = 0; time < until; ++time) {
      for (now = {time, 0}; now.second < 2 || is_any_due(); ++now.second) {
        while (is_any_due()) serve_next_event();
        if (now.second != 1) continue;
        const auto [first, last] = scenario.signals.equal_range(time);
        std::for_each(first, last, [&](const auto& entry) { take(entry.second); });
      }
      areas["length"] += count(waiting);
      areas["busy"] += busy();
      areas["blocked"] += count(blocked);
      areas["paused"] += count(paused);
      areas["setup"] += count(setting_up);
      areas["down"] += static_cast<double>(std::ranges::count(channels, true, &Channel::is_down));
      areas["present"] += std::max(capacity, busy() + count(blocked));
    }
  }

  int inside() const { return static_cast<int>(jobs.size()) - count(gone); }

  std::map<std::string, Log> logs;
  std::map<std::string, double> areas;
  std::vector<double> waits;
  std::uint64_t failures = 0;

 private:
  enum State { waiting, setting_up, serving, paused, broken, blocked, gone };
  using Moment = std::pair<int, int>;  // Time and microstep.
  static constexpr Moment never{none, 0};
  struct Timed {
    Moment due = never;
    int order = 0;  // Of scheduling; for a job that is paused or blocked, of becoming so.
  };
  struct Job : Timed {
    int id, arrived, setup, left, rank;
    State state = waiting;
    bool started = false;
    int channel = -1;
    int resumed = 0;  // In what order it last started or went on.
  };
  struct Channel : Timed {
    bool is_down = false;
    int left = 0;
  };

  int count(State state) const { return static_cast<int>(std::ranges::count(jobs, state, &Job::state)); }
  int busy() const { return count(setting_up) + count(serving); }
  static bool at_work(const Job& job) { return job.state == setting_up || job.state == serving; }
  bool ends_now(const Job& job) const { return at_work(job) && job.due.first == now.first; }
  bool can_fail() const { return scenario.up != none; }

  template <class Test, class Key>
  Job* least(Test test, Key key) {
    Job* best = nullptr;
    for (Job& job : jobs) {
      if (test(job) && (best == nullptr || key(job) < key(*best))) best = &job;
    }
    return best;
  }
  Job* job_on(int channel) {
    return least([&](const Job& job) { return job.channel == channel; }, [](const Job&) { return 0; });
  }

  void schedule(Timed& timed, int delay) {
    timed.due = delay == 0 ? Moment{now.first, now.second + 1} : Moment{now.first + delay, 0};
    timed.order = ++sequence;
  }
  void send(const std::string& port, Job& job) {
    job.state = gone;
    job.channel = -1;
    job.due = never;
    logs[port].emplace_back(now.first, job.id);
  }

  bool is_any_due() const {
    return std::ranges::count(jobs, now, &Job::due) + std::ranges::count(channels, now, &Channel::due) > 0;
  }

  // Work and repairs end first, then channels fail, then patience runs out.
  void serve_next_event() {
    std::map<std::pair<int, int>, std::function<void()>> events;
    for (Job& job : jobs) {
      if (job.due == now) events[{job.state == waiting ? 2 : 0, job.order}] = [&] { happen(job); };
    }
    for (int at = 0; at < std::ssize(channels); ++at) {
      if (channels[at].due != now) continue;
      events[{channels[at].is_down ? 0 : 1, channels[at].order}] = [&, at] {
        channels[at].is_down ? mend(at) : fail(at);
      };
    }
    events.begin()->second();
    report();
  }

  void happen(Job& job) {
    job.due = never;
    if (job.state == setting_up) {
      job.setup = 0;
      job.state = serving;
      schedule(job, job.left);
      return pause_excess();
    }
    if (job.state == waiting) {
      send("abandoned", job);
    } else {
      stop(job, blocked);
    }
    settle();
  }

  void take(const Scenario::Signal& signal) {
    if (signal.port == "capacity") resize(signal.capacity);
    if (signal.port == "freed") downstream = std::max(0, downstream - 1);
    signal.port == "in" ? arrive(signal) : settle();
    report();
  }

  void arrive(const Scenario::Signal& signal) {
    const bool is_admitted = inside() < scenario.admit_below;
    const int id = static_cast<int>(jobs.size()) + 1;
    const std::map<std::string, int> ranks{{"fifo", 0},
                                           {"lifo", -id},
                                           {"shortest", 0},
                                           {"order_by", signal.patience},
                                           {"priority", -signal.priority}};
    Job& job = jobs.emplace_back(
        Job{{},
            id,
            now.first,
            scenario.has_setups ? signal.setup : 0,
            signal.need,
            scenario.discipline == "shortest" ? signal.need : ranks.at(scenario.discipline)});
    if (scenario.impatient) schedule(job, signal.patience);
    if (is_admitted) settle();
    if (!is_admitted || (!job.started && count(waiting) > scenario.queue)) send("rejected", job);
  }

  void resize(int count) {
    capacity = count;
    while (can_fail() && std::ssize(channels) < capacity) bring_up(channels.emplace_back());
    pause_excess();
  }

  void pause_excess() {
    int before = none;
    for (int excess = scenario.pauses ? busy() - capacity : 0; excess > 0; --excess) {
      Job& job = *least([&](const Job& one) { return at_work(one) && one.resumed < before; },
                        [](const Job& one) { return -one.resumed; });
      before = job.resumed;
      if (!ends_now(job)) stop(job, paused);
    }
  }

  void bring_up(Channel& channel) {
    channel = {{}, false, scenario.up};
    if (!scenario.fails_when_busy) schedule(channel, channel.left);
  }

  void fail(int at) {
    Job* job = job_on(at);
    if (job != nullptr && ends_now(*job)) return schedule(channels[at], 0);
    ++failures;
    channels[at].is_down = true;
    if (job != nullptr && job->state != blocked) stop(*job, broken);
    settle();
    schedule(channels[at], scenario.repair);
  }

  void mend(int at) {
    bring_up(channels[at]);
    if (Job* job = job_on(at); job != nullptr && job->state == broken)
      scenario.pauses ? stop(*job, paused) : go_on(*job);
    settle();
  }

  void go_on(Job& job) {
    if (!std::exchange(job.started, true)) waits.push_back(now.first - job.arrived);
    if (can_fail() && channels[job.channel].due == never)
      schedule(channels[job.channel], channels[job.channel].left);
    job.resumed = ++sequence;
    job.state = job.setup > 0 ? setting_up : serving;
    schedule(job, job.setup > 0 ? job.setup : job.left);
  }

  void stop(Job& job, State state) {
    if (at_work(job) && job.due != never)
      (job.state == serving ? job.left : job.setup) = job.due.first - now.first;
    if (at_work(job) && can_fail() && scenario.fails_when_busy) {
      Channel& channel = channels[job.channel];
      if (channel.due.first > now.first) channel.left = std::exchange(channel.due, never).first - now.first;
    }
    job.due = never;
    job.state = state;
    job.order = ++sequence;
  }

  // -1 if none of the first so many is up and has no job.
  int free_channel(int among) {
    for (int at = 0; at < among; ++at) {
      if (job_on(at) == nullptr && !channels[at].is_down) return at;
    }
    return -1;
  }

  void settle() {
    const auto is = [](State state) { return [state](const Job& job) { return job.state == state; }; };
    Job* done = least(is(blocked), [](const Job& job) { return job.order; });
    if (done != nullptr && downstream < scenario.places) {
      ++downstream;
      send("out", *done);
    }
    while (count(paused) > 0 && busy() < capacity)
      go_on(*least(is(paused), [](const Job& job) { return -job.order; }));
    while (Job* job = least(is(waiting), [](const Job& one) { return one.rank; })) {
      const bool has_room =
          busy() + count(blocked) + count(broken) < capacity && (!can_fail() || free_channel(capacity) >= 0);
      if (!has_room && !interrupt_for(*job)) break;
      if (can_fail()) job->channel = free_channel(static_cast<int>(channels.size()));
      go_on(*job);
    }
  }

  bool interrupt_for(const Job& urgent) {
    Job* weakest = least([&](const Job& job) { return at_work(job) && job.rank > urgent.rank; },
                         [](const Job& job) { return std::pair(-job.rank, -job.id); });
    if (!scenario.preempt || capacity == 0 || weakest == nullptr) return false;
    stop(*weakest, waiting);
    weakest->channel = -1;
    return true;
  }

  void report() {
    const auto output = [&](const std::string& port, int value) {
      Log& log = logs[port];
      if (value != (log.empty() ? 0 : log.back().second)) log.emplace_back(now.first, value);
    };
    output("length", count(waiting));
    output("busy", busy());
    output("inside", inside());
  }

  const Scenario& scenario;
  std::deque<Job> jobs;
  std::deque<Channel> channels;  // Only where they can fail.
  Moment now;
  int capacity = 0;
  int downstream = 0;
  int sequence = 0;
};

std::vector<Setting> params_of(const Scenario& scenario) {
  std::vector<Setting> params = {{"service", "need"},
                                 {"preempt", scenario.preempt ? "true" : "false"},
                                 {"channels", std::to_string(scenario.channels)}};
  scenario.discipline == "order_by" ? params.emplace_back("order_by", "patience")
                                    : params.emplace_back("discipline", scenario.discipline);
  if (scenario.impatient) params.emplace_back("patience", "patience");
  if (scenario.pauses) params.emplace_back("off_shift", "pause");
  if (scenario.has_setups) params.emplace_back("setup", "change");
  if (scenario.queue != none) params.emplace_back("queue", std::to_string(scenario.queue));
  if (scenario.places != none) params.emplace_back("places", std::to_string(scenario.places));
  if (scenario.admit_below != none)
    params.emplace_back("admit", "self.inside < " + std::to_string(scenario.admit_below));
  if (scenario.up != none) {
    params.push_back(Setting::map("failures", {{"up", std::to_string(scenario.up)},
                                               {"repair", std::to_string(scenario.repair)},
                                               {"while", scenario.fails_when_busy ? "busy" : "always"}}));
  }
  return params;
}

void play(const Scenario& scenario, EntityBench& bench) {
  for (const auto& [time, signal] : scenario.signals) {
    if (signal.port == "capacity") bench.send<Real>("capacity", seconds(time), signal.capacity);
    if (signal.port == "freed") bench.send("freed", seconds(time), Entity());
    if (signal.port == "in") {
      bench.arrive(time, {{"need", signal.need},
                          {"change", signal.setup},
                          {"priority", signal.priority},
                          {"patience", signal.patience}});
    }
  }
  bench.run_until(Time::from_ns(seconds(until).ns() - 1));
}

void check_levels(const Scenario& scenario, PlainStation& plain, const EntityBench& bench) {
  const std::map<std::string, bool> levels{{"length", true},
                                           {"busy", true},
                                           {"blocked", true},
                                           {"paused", scenario.pauses},
                                           {"setup", scenario.has_setups},
                                           {"down", scenario.up != none}};
  for (const auto& [level, is_kept] : levels) {
    if (is_kept) CHECK(bench.mean(level) == Approx(plain.areas[level] / until).margin(1e-8));
  }
  CHECK(bench.mean("utilization") == Approx(plain.areas["busy"] / plain.areas["present"]));
}

TEST_CASE("a station agrees with a plain model of it in every mix of its features", "[station]") {
  const std::uint64_t seed = GENERATE(range(0, 1000));
  CAPTURE(seed);
  const Scenario scenario = random_scenario(seed);
  PlainStation plain(scenario);
  EntityBench bench("station", params_of(scenario));
  play(scenario, bench);

  for (const char* port : {"out", "rejected", "abandoned"}) REQUIRE(bench.entities(port) == plain.logs[port]);
  for (const char* port : {"length", "busy", "inside"}) REQUIRE(bench.reals(port) == plain.logs[port]);
  check_levels(scenario, plain, bench);
  if (scenario.up != none) CHECK(bench.count("failures") == plain.failures);
  CHECK(bench.count("wait") == plain.waits.size());
  CHECK(bench.statistic("wait").max == std::ranges::max(plain.waits));
  CHECK(bench.count("arrived") == bench.count("served") + bench.count("rejected") + bench.count("abandoned") +
                                      static_cast<std::uint64_t>(plain.inside()));
}

}  // namespace
}  // namespace aggsim::testing
