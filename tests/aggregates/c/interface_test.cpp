#include <aggsim/aggsim.h>

#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <string>
#include <thread>

namespace {

using Catch::Contains;

std::string taken_error() {
  const char* text = aggsim_take_error();
  return text != nullptr ? text : "";
}

void call(void* function) { (*static_cast<std::function<void()>*>(function))(); }

// An aggregate on a bench, with a real input `in`, a real output `out` and a count.
struct Rig {
  Rig() {
    const aggsim_type type{"rig", nullptr, &create, this};
    bench = aggsim_bench(&type, nullptr, 0, nullptr);
  }
  ~Rig() { aggsim_free(bench); }

  static void create(aggsim_id self, void* data) {
    Rig& rig = *static_cast<Rig*>(data);
    const aggsim_port in{"in", AGGSIM_REAL};
    const aggsim_port out{"out", AGGSIM_REAL};
    rig.self = self;
    rig.in = aggsim_input(self, &in, &call, &rig.on_signal);
    rig.out = aggsim_output(self, &out);
    rig.count = aggsim_count(self, "seen", nullptr);
    aggsim_on(self, AGGSIM_ON_DESTROY, &call, &rig.on_destroy);
  }

  // Sends 4 at 3 s to that handler, and gives the error of the run.
  std::string run(std::function<void()> handler) {
    on_signal = std::move(handler);
    const aggsim_signal signal{{3, 0}, 4};
    aggsim_bench_send(bench, "in", &signal);
    return aggsim_bench_run(bench, nullptr) < 0 ? taken_error() : "";
  }

  aggsim_id bench = 0, self = 0, in = 0, out = 0, count = 0;
  std::function<void()> on_signal;
  std::function<void()> on_destroy = [] {};
};

}  // namespace

TEST_CASE("a handler reads its input, sends and counts", "[c]") {
  Rig rig;
  CHECK(rig.run([&] {
             aggsim_send_real(rig.out, 2 * aggsim_read_real(rig.in));
             aggsim_add(rig.count, 1);
           })
            .empty());
  const aggsim_signal* sent = nullptr;
  REQUIRE(aggsim_bench_sent(rig.bench, "out", &sent) == 1);
  CHECK(sent->time.seconds == 3);
  CHECK(sent->real == 8);
  aggsim_figures figures;
  REQUIRE(aggsim_bench_statistic(rig.bench, "seen", &figures) == 0);
  CHECK(figures.count == 1);
  CHECK(std::isnan(figures.mean));
}

TEST_CASE("the first error that a handler ignores fails the run, with the function and the time", "[c]") {
  Rig rig;
  const std::string error = rig.run([&] {
    aggsim_send_real(rig.count, 1);
    aggsim_fail("a later one");
  });
  CHECK(error == "\"bench\" at 3 s: aggsim_send_real: it needs a real output, and was given something else");
  CHECK(aggsim_bench_run(rig.bench, nullptr) == -1);
  CHECK_THAT(taken_error(), Contains("ended or failed"));
}

TEST_CASE("an error that a handler takes does not fail the run", "[c]") {
  Rig rig;
  std::string error;
  CHECK(rig.run([&] { error = aggsim_add(rig.count, -1) < 0 ? taken_error() : ""; }).empty());
  CHECK_THAT(error, Contains("cannot fall"));
}

TEST_CASE("misuse in a handler is an error", "[c]") {
  Rig rig;
  const aggsim_port late{"late", AGGSIM_REAL};
  const auto twice = [](void*, int) {
    aggsim_hold({1, 0}, 0);
    aggsim_hold({1, 0}, 0);
  };
  const auto backwards = [](void*, int outcome) {
    if (outcome == AGGSIM_MET) aggsim_hold({-1, 0}, 0);
  };
  const auto curious = [](void*, int) {
    aggsim_preemption loss;
    aggsim_read_preemption(&loss);
  };
  const aggsim_activity_parts endless{.when = [](void*) { return 1; }};
  const std::vector<std::pair<std::string, std::function<void()>>> cases{
      {"never made", [] { aggsim_add(0, 1); }},
      {"is gone", [] { aggsim_add(123456789, 1); }},
      {"is gone", [] { aggsim_add(-1, 1); }},
      {"the name is NULL", [&] { aggsim_count(rig.self, nullptr, nullptr); }},
      {"two statistics", [&] { aggsim_level(rig.self, "seen", nullptr); }},
      {"the port is NULL", [&] { aggsim_output(rig.self, nullptr); }},
      {"after on_setup", [&] { aggsim_output(rig.self, &late); }},
      {"must be a member", [&] { aggsim_param(rig.self, "late", AGGSIM_TEXT, nullptr, nullptr); }},
      {"AGGSIM_ON_", [&] { aggsim_on(rig.self, 99, nullptr, nullptr); }},
      {"nanos", [&] { aggsim_quiet_until(rig.self, {0, -5}); }},
      {"1e18", [&] { aggsim_quiet_until(rig.self, {INT64_MAX, 0}); }},
      {"an entity or a bench", [&] { aggsim_free(rig.out); }},
      {"handlers that it runs", [&] { aggsim_free(rig.bench); }},
      {"handlers that it runs", [&] { aggsim_bench_run(rig.bench, nullptr); }},
      {"only a process can wait", [] { aggsim_hold({1, 0}, 0); }},
      {"only one wait", [&] { aggsim_start(rig.self, twice, nullptr); }},
      {"cannot be negative", [&] { aggsim_start(rig.self, backwards, nullptr); }},
      {"did you mean \"normal\"", [&] { aggsim_draw(aggsim_stream(rig.self, "s"), "norml", nullptr, 0); }},
      {"takes 2", [&] { aggsim_draw(aggsim_stream(rig.self, "s"), "normal", nullptr, 0); }},
      {"`parts` is NULL", [&] { aggsim_activity(rig.self, "a", nullptr, nullptr); }},
      {"`duration` is NULL", [&] { aggsim_activity(rig.self, "a", &endless, nullptr); }},
      {"the procedure is NULL",
       [&] { aggsim_grouped_event(rig.self, "g", 0, endless.when, nullptr, nullptr); }},
      {"it needs a grouped event", [&] { aggsim_link_component(rig.count, 0); }},
      {"it needs an event", [&] { aggsim_place_before(rig.count, rig.out); }},
      {"has not been preempted", [&] { aggsim_start(rig.self, curious, nullptr); }},
      {"not a std::exception", [] { throw 1; }},
  };
  const std::size_t index = GENERATE_COPY(range(std::size_t{0}, cases.size()));
  CHECK_THAT(rig.run(cases[index].second), Contains(cases[index].first));
}

TEST_CASE("an aggregate can be read from outside its handlers, but not changed", "[c]") {
  Rig rig;
  rig.run([&] { aggsim_add(rig.count, 2); });
  CHECK(aggsim_value(rig.count) == 2);
  CHECK(aggsim_send_real(rig.out, 1) == -1);
  CHECK_THAT(taken_error(), Contains("own handlers"));
  CHECK(aggsim_take_error() == nullptr);
}

TEST_CASE("a handle is stale once it is freed, even if its place is used again", "[c]") {
  const aggsim_id first = aggsim_entity(1, {0, 0});
  CHECK(aggsim_free(first) == 0);
  const aggsim_id second = aggsim_entity(2, {0, 0});
  CHECK(aggsim_free(first) == -1);
  CHECK_THAT(taken_error(), Contains("is gone"));
  int elsewhere = 0;
  std::thread([&] { elsewhere = aggsim_set_number(second, "x", 1); }).join();
  CHECK(elsewhere == -1);
  CHECK(aggsim_free(second) == 0);
}

TEST_CASE("freeing a bench calls on_destroy once, after the members are gone", "[c]") {
  Rig rig;
  std::vector<double> seen;
  rig.on_destroy = [&] { seen.push_back(aggsim_value(rig.count)); };
  CHECK(aggsim_free(std::exchange(rig.bench, 0)) == 0);
  REQUIRE(seen.size() == 1);
  CHECK(std::isnan(seen[0]));
}

TEST_CASE("a process that ends gives its claim to the next", "[c]") {
  struct Visit {
    Rig* rig;
    aggsim_id desk;
    int stage = 0;
  };
  const auto step = [](void* data, int) {
    Visit& visit = *static_cast<Visit*>(data);
    if (visit.stage == 0) aggsim_seize(visit.desk, 1, nullptr);
    if (visit.stage == 1) aggsim_hold({2, 0}, 0);
    if (visit.stage++ == 2) aggsim_send_real(visit.rig->out, 1);
  };
  Rig rig;
  std::vector<Visit> visits;
  CHECK(rig.run([&] {
             visits.assign(2, {&rig, aggsim_resource(rig.self, "desk", 1)});
             for (Visit& visit : visits) aggsim_start(rig.self, step, &visit);
           })
            .empty());
  const aggsim_signal* sent = nullptr;
  REQUIRE(aggsim_bench_sent(rig.bench, "out", &sent) == 2);
  CHECK(sent[0].time.seconds == 5);
  CHECK(sent[1].time.seconds == 7);
}
