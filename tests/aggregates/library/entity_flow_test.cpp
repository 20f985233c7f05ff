// The types for entities other than the source and the station.
#include <catch2/catch.hpp>
#include <set>

#include "tests/aggregates/library/entity_bench.hpp"

namespace aggsim::testing {
namespace {

using Catch::Contains;

Setting routes(std::vector<Setting> entries) { return Setting::map("routes", std::move(entries)); }
Setting route_names(const std::vector<std::string>& names) { return Setting::list("routes", names); }

Entity batch_of(std::uint64_t id, std::vector<Entity> members) {
  Entity batch = entity_with(id);
  batch.set_members(std::move(members));
  return batch;
}

TEST_CASE("a delay holds each entity for its own time, so they may overtake", "[delay]") {
  EntityBench bench("delay", {{"time", "trip"}});
  bench.arrive(0, {{"trip", 10}});
  bench.arrive(1, {{"trip", 2}});
  bench.arrive(2, {{"trip", 8}});
  bench.run();
  CHECK(bench.entities("out") == Log{{3, 2}, {10, 1}, {10, 3}});
  CHECK(bench.mean("inside") == Approx(2));
}

TEST_CASE("a delay of no time takes a microstep", "[delay]") {
  EntityBench bench("delay", {{"time", "0"}});
  bench.arrive(1);
  bench.run();
  CHECK(bench.tags_of("out") == std::vector{Tag(seconds(1), 2)});
}

TEST_CASE("an entity that passes straight through leaves at the tag at which it came",
          "[router][assign][tally]") {
  const auto [type, setting] = GENERATE(table<std::string, Setting>({
      {"router", {"routes", "out"}},
      {"assign", Setting::map("attributes", {{"x", "1"}})},
      {"tally", {"value", "1"}},
      {"batch", {"size", "1"}},
      {"split", {"copies", "1"}},
  }));
  EntityBench bench(type, {setting});
  bench.arrive(1);
  bench.run();
  CHECK(bench.tags_of("out") == std::vector{Tag(seconds(1), 1)});
}

TEST_CASE("routes by chance are taken in proportion to their weights", "[router]") {
  EntityBench weighted("router", {{"by", "chance"}, routes({{"a", "1"}, {"never", "0"}, {"b", "3"}})});
  EntityBench even("router", {route_names({"a", "b"})});
  for (EntityBench* bench : {&weighted, &even}) {
    bench->arrive_at(std::vector<double>(4000));
    bench->run();
    CHECK(bench->count("a") + bench->count("b") == 4000);
  }
  CHECK(weighted.count("a") == Approx(1000).margin(140));
  CHECK(even.count("a") == Approx(2000).margin(160));
}

TEST_CASE("a weight may depend on the entity, but must leave it a route", "[router]") {
  EntityBench bench("router", {routes({{"a", "x"}, {"b", "y"}})});
  bench.arrive(0, {{"x", 2}, {"y", 0}});
  bench.arrive(1, {{"x", 0}, {"y", 2}});
  bench.run();
  CHECK(bench.entities("a") == Log{{0, 1}});
  CHECK(bench.entities("b") == Log{{1, 2}});

  const int weight = GENERATE(0, -1);
  bench.arrive(2, {{"x", 0}, {"y", weight}});
  CHECK_THROWS_WITH(bench.run(), Contains(weight == 0 ? "every weight is 0" : "\"b\" the weight -1"));
}

TEST_CASE("routes by turn are taken in the order written", "[router]") {
  EntityBench bench("router", {{"by", "turn"}, route_names({"z", "a", "m"})});
  bench.arrive_at({0, 0, 1, 2});
  bench.run();
  CHECK(bench.entities("z") == Log{{0, 1}, {2, 4}});
  CHECK(bench.entities("a") == Log{{0, 2}});
  CHECK(bench.count("m") == 1);
}

TEST_CASE("the first true condition wins, and else always holds", "[router]") {
  EntityBench bench("router",
                    {{"by", "condition"}, routes({{"s", "kg < 2"}, {"m", "kg < 5"}, {"l", "else"}})});
  for (const double kg : {1, 3, 9}) bench.arrive(kg, {{"kg", kg}});
  bench.run();
  CHECK(bench.entities("s") == Log{{1, 1}});
  CHECK(bench.entities("m") == Log{{3, 2}});
  CHECK(bench.entities("l") == Log{{9, 3}});
}

TEST_CASE("an entity that matches no route fails the run, which shows its attributes", "[router]") {
  EntityBench bench("router", {{"by", "condition"}, routes({{"s", "kg < 2"}})});
  bench.arrive(0, {{"kg", 7}});
  CHECK_THROWS_WITH(bench.run(), Contains("no route matches") && Contains("kg = 7") && Contains("else"));
}

TEST_CASE("least counts the entities sent since a load came, and takes the first on a tie", "[router]") {
  EntityBench bench("router", {{"by", "least"}, route_names({"a", "b"})});
  bench.arrive_at({0, 0, 0});
  bench.send("load_a", seconds(1), 0.5);
  bench.arrive_at({2, 2});
  bench.send("load_b", seconds(3), 9.0);
  bench.arrive_at({4, 4});
  bench.run();
  CHECK(bench.entities("a") == Log{{0, 1}, {0, 3}, {2, 4}, {4, 6}, {4, 7}});
  CHECK(bench.entities("b") == Log{{0, 2}, {2, 5}});
}

TEST_CASE("all of a router's wrong routes are reported at once", "[router]") {
  CHECK_THAT(mistakes_in("router", {routes({{"a", "-1"}, {"b c", "1"}, {"d", "else"}, {"e", "1 +"}})}),
             Contains("cannot be negative") && Contains("\"b c\", which is no name") &&
                 Contains("needs \"by: condition\"") && Contains("routes.e"));
  CHECK_THAT(mistakes_in("router", {{"by", "luck"}, route_names({"a", "a"})}),
             Contains("luck") && Contains("twice"));
  CHECK_THAT(mistakes_in("router", {routes({{"a", "0"}})}), Contains("a weight above 0"));
  CHECK_THAT(mistakes_in("router", {route_names({})}), Contains("at least one route"));
  CHECK_THAT(mistakes_in("router", {{"by", "turn"}, routes({{"a", "1"}})}), Contains("a list of names"));
  CHECK_THAT(mistakes_in("router", {{"by", "condition"}, route_names({"a"})}), Contains("a condition"));
  CHECK_THAT(mistakes_in("router", {{"by", "condition"}, routes({{"a", "else"}, {"b", "1"}})}),
             Contains("put \"a\" last"));
}

TEST_CASE("assign sets attributes in the order written", "[assign]") {
  EntityBench bench("assign",
                    {Setting::map("attributes", {{"z", "n + 1"}, {"n", "z * 10"}, {"k", "'gold'"}})});
  bench.arrive(3, {{"n", 1}});
  bench.run();
  CHECK(bench.attribute("out", "n") == Log{{3, 20}});
  CHECK(bench.values_of<Entity>("out").at(0).get("k") == Value("gold"));
  bench.arrive(4);
  CHECK_THROWS_WITH(bench.run(), Contains("no attribute \"n\""));
}

TEST_CASE("a tally keeps one for each class beside the whole, from the warm-up on", "[tally]") {
  EntityBench bench("tally", {{"value", "now"}, {"by", "kind"}}, {.clock = {.warmup = seconds(1)}});
  bench.arrive(0, {{"kind", "gold"}});
  bench.arrive(2, {{"kind", "gold"}});
  bench.arrive(4, {{"kind", "gold"}});
  bench.arrive(9, {{"kind", 2}});
  bench.run();
  CHECK(bench.mean("value") == Approx(5));
  CHECK(bench.mean("value[gold]") == Approx(3));
  CHECK(bench.mean("value[2]") == Approx(9));
}

TEST_CASE("a tally refuses a class past its limit", "[tally]") {
  EntityBench bench("tally", {{"value", "1"}, {"by", "now"}});
  for (int time = 1; time <= 10'001; ++time) bench.arrive(time);
  bench.run_until(seconds(10'000));
  CHECK_THROWS_WITH(bench.run(), Contains("more than 10000 classes"));
}

TEST_CASE("a pool lends its units until they are released", "[pool]") {
  EntityBench bench("pool", {{"size", "2"}});
  bench.arrive_at({0, 1, 2}, "seize");
  bench.send("release", seconds(5), entity_with(2));
  bench.send("release", seconds(8), entity_with(1));
  bench.run_until(seconds(10));
  CHECK(bench.entities("seized") == Log{{0, 1}, {1, 2}, {5, 3}});
  CHECK(bench.entities("released") == Log{{5, 2}, {8, 1}});
  CHECK(bench.tags_of("seized").front() == Tag(Time(), 1));
  CHECK(bench.mean("wait") == Approx(1));
  CHECK(bench.mean("length") == Approx(0.3));
  CHECK(bench.mean("busy") == Approx(1.7));
  CHECK(bench.mean("utilization") == Approx(0.85));
}

TEST_CASE("a pool serves strictly in order, and moves on when the first gives up", "[pool]") {
  EntityBench bench("pool", {{"size", "3"}, {"amount", "n"}, {"patience", "5"}});
  bench.arrive(0, {{"n", 2}}, "seize");
  bench.arrive(1, {{"n", 2}}, "seize");
  bench.arrive(2, {{"n", 1}}, "seize");
  bench.run();
  CHECK(bench.attribute("abandoned", "wait") == Log{{6, 5}});
  CHECK(bench.entities("seized") == Log{{0, 1}, {6, 3}});
  CHECK(bench.count("abandoned") == 1);
}

TEST_CASE("each discipline of a pool picks its own next entity", "[pool]") {
  const auto [discipline, next] =
      GENERATE(table<std::string, double>({{"fifo", 2}, {"priority", 3}, {"shortest", 4}, {"lifo", 5}}));
  EntityBench bench("pool", {{"size", "3"}, {"amount", "n"}, {"discipline", discipline}});
  for (const auto& [units, priority] : Log{{3, 0}, {3, 0}, {3, 1}, {2, 0}, {3, 0}}) {
    bench.arrive(0, {{"n", units}, {"priority", priority}}, "seize");
  }
  bench.send("release", seconds(1), entity_with(1));
  bench.run();
  CHECK(bench.entities("seized") == Log{{0, 1}, {1, next}});
}

TEST_CASE("each release gives back one seize, and one more fails the run", "[pool]") {
  EntityBench bench("pool", {{"size", "5"}, {"amount", "n"}});
  bench.send("seize", seconds(0), entity_with(7, {{"n", 2}}));
  bench.send("seize", seconds(0), entity_with(7, {{"n", 1}}));
  bench.send("seize", seconds(0), entity_with(8, {{"n", 1}}));
  for (const double time : {1, 2, 3}) bench.send("release", seconds(time), entity_with(7));
  bench.run_until(seconds(1));
  CHECK(bench.statistic("busy").last == 2);
  bench.run_until(seconds(2));
  CHECK(bench.statistic("busy").last == 1);
  CHECK_THROWS_WITH(bench.run(), Contains("holds nothing of this pool"));
}

TEST_CASE("a pool refuses an amount that it could never lend", "[pool]") {
  CHECK_THAT(mistakes_in("pool", {{"size", "0"}, {"amount", "0"}}),
             Contains("\"size\"") && Contains("\"amount\""));
  CHECK_THAT(mistakes_in("pool", {{"size", "2"}, {"amount", "3"}}), Contains("at most 2, the pool's size"));
  EntityBench bench("pool", {{"size", "2"}, {"amount", "n"}});
  bench.arrive(0, {{"n", 3}}, "seize");
  CHECK_THROWS_WITH(bench.run(), Contains("\"amount\" is 3"));
}

TEST_CASE("a batch leaves when it is full, or a timeout after its first member", "[batch]") {
  EntityBench bench("batch", {{"size", "3"}, {"timeout", "10"}});
  bench.arrive_at({0, 1, 2, 5, 6, 15});
  bench.run();
  CHECK(bench.attribute("out", "size") == Log{{2, 3}, {15, 2}, {25, 1}});
  CHECK(bench.mean("size") == Approx(2));
  CHECK(bench.mean("wait") == Approx((2 + 1 + 0 + 10 + 9 + 10) / 6.0));
}

TEST_CASE("a batch is a new entity with its first member's attributes", "[batch]") {
  const bool permanent = GENERATE(false, true);
  EntityBench bench("batch", {{"size", "lot"}, {"permanent", permanent ? "true" : "false"}});
  bench.arrive(1, {{"lot", 2}});
  bench.arrive(4, {{"lot", 9}});
  bench.run();
  const Entity batch = bench.values_of<Entity>("out").at(0);
  CHECK(batch.created() == seconds(4));
  CHECK(batch.get("lot") == Value(2));
  CHECK(batch.members().size() == (permanent ? 0 : 2));
}

TEST_CASE("split gives a batch's members back as they were, one level at a time", "[split]") {
  EntityBench bench("split", {});
  bench.send("in", seconds(5),
             batch_of(9, {entity_with(1, {{"x", 3}}, seconds(2)), batch_of(2, {entity_with(3)})}));
  bench.run();
  CHECK(bench.entities("out") == Log{{5, 1}, {5, 2}});
  CHECK(bench.values_of<Entity>("out").at(0).created() == seconds(2));
  bench.arrive(6);
  CHECK_THROWS_WITH(bench.run(), Contains("no batch"));
}

TEST_CASE("copies have ids of their own, members too, and the first keeps the original's", "[split]") {
  EntityBench bench("split", {{"copies", "n"}});
  Entity original = batch_of(1001, {entity_with(1002)});
  original.set("n", 3);
  bench.send("in", seconds(5), original);
  bench.arrive(6, {{"n", 0}});
  bench.run();
  CHECK(bench.attribute("out", "n") == Log{{5, 3}, {5, 3}, {5, 3}});
  CHECK(bench.entities("out").at(0).second == 1001);
  std::set<std::uint64_t> ids;
  for (const Entity& copy : bench.values_of<Entity>("out")) {
    CHECK(copy.created() == Time());
    ids.insert({copy.id(), copy.members().front().id()});
  }
  CHECK(ids.size() == 6);
}

TEST_CASE("sizes and counts out of bounds are mistakes in the model", "[batch][split][sink]") {
  CHECK_THAT(mistakes_in("batch", {{"size", "0"}, {"timeout", "-1"}}),
             Contains("\"size\"") && Contains("timeout"));
  CHECK_THAT(mistakes_in("split", {{"copies", "-1"}}), Contains("at least 0"));
  CHECK_THAT(mistakes_in("split", {{"copies", "1e9"}}), Contains("at most 1000000"));
  CHECK_THAT(mistakes_in("sink", {{"goal", "0"}}), Contains("at least 1"));
}

TEST_CASE("a sink reports its goal once, counting from before the warm-up", "[sink]") {
  EntityBench bench("sink", {{"goal", "2"}}, {.clock = {.warmup = seconds(2)}});
  for (const double time : {1, 3, 5}) bench.send("in", seconds(time), entity_with(1));
  bench.run();
  CHECK(bench.reals("reached") == Log{{3, 2}});
  CHECK(bench.count("arrived") == 2);
  CHECK(bench.mean("age") == Approx(4));
}

}  // namespace
}  // namespace aggsim::testing
