#include <aggsim/v1/types.pb.h>

#include <aggsim/bench.hpp>
#include <aggsim/sdk.hpp>
#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>

#include "aggregates/sdk/kernel/level_history.hpp"
#include "proto/wire/convert.hpp"

using namespace aggsim;
using namespace std::chrono_literals;

namespace {

struct Meter : Aggregate {
  Input<Real> in{this, "in", [this](Real value) { level.set(value), tally.add(value), count.add(); }};
  Level level{this, "level"};
  Tally tally{this, "tally"};
  Count count{this, "count"};
};

// The same random entity in both forms.
Entity random_entity(RandomStream& random, int depth, v1::Entity& message) {
  const auto created =
      Time::from_ns(Nanoseconds{random() >> random.uniform_int(0, 63)} * random.uniform_int(0, 1000));
  Entity entity(random() % 3 == 0 ? 0 : random(), created);
  message.set_id(entity.id());
  wire::write(created, *message.mutable_created());
  for (const char* name : {"kind", "wait", "масса"}) {
    if (random() % 2 == 0) continue;
    v1::Entity::Attribute& attribute = *message.add_attributes();
    attribute.set_name(name);
    random() % 2 == 0 ? attribute.set_number(random.poisson(1) / 3)
                      : attribute.set_text(std::string(random() % 300, 'x'));
  }
  std::for_each(message.attributes().rbegin(), message.attributes().rend(),
                [&](const v1::Entity::Attribute& one) {
                  entity.set(one.name(), one.has_text() ? Value(one.text()) : one.number());
                });
  std::vector<Entity> members(depth > 0 ? random() % 3 : 0);
  for (Entity& member : members) member = random_entity(random, depth - 1, *message.add_members());
  entity.set_members(std::move(members));
  return entity;
}

std::string bytes_of(Payload payload) {
  std::string bytes;
  Carrier<Entity>::type().append(payload, bytes);
  Carrier<Entity>::type().destroy(payload);
  return bytes;
}

}  // namespace

TEST_CASE("an entity is serialised exactly as Protocol Buffers does it, and is read back") {
  RandomStream random(1, 0, "test", "entities");
  for (int i = 0; i < 500; ++i) {
    v1::Entity message;
    const std::string bytes = bytes_of(Carrier<Entity>::wrap(random_entity(random, 2, message)));
    REQUIRE(bytes == message.SerializeAsString());
    REQUIRE(bytes_of(Carrier<Entity>::type().parse(bytes)) == bytes);
  }
}

TEST_CASE("damaged bytes of an entity are read or refused, and never crash") {
  RandomStream random(2, 0, "test", "damage");
  int refused = 0;
  for (int i = 0; i < 2000; ++i) {
    v1::Entity message;
    std::string bytes = bytes_of(Carrier<Entity>::wrap(random_entity(random, 1, message)));
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (i % 2 == 0) bytes.resize(random() % bytes.size());
    try {
      bytes_of(Carrier<Entity>::type().parse(bytes));
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 500);
}

TEST_CASE("a window's signals survive the wire, past 64 bits of nanoseconds too") {
  const Tag far(Time(std::chrono::years(100'000)) + 1ns, 7);
  Advance sent{.horizon = far.next_microstep()};
  sent.inputs.add(Tag(3s, 1), 2, 9, "abc");
  sent.inputs.add(far, 0, 4, "");
  v1::Advance message;
  wire::write(sent, message);

  Advance received;
  wire::read(message, received);
  REQUIRE(received.inputs.list.size() == 2);
  CHECK((received.inputs.list[1].tag == far));
  CHECK(received.inputs.list[0].sender == 9);
  CHECK(received.inputs.payloads == "abc");
}

TEST_CASE("a level is weighted by time, and its extremes count only values that lasted") {
  Bench<Meter> bench;
  bench.send("in", 2s, 100.0);
  bench.send("in", 2s, 4.0);
  bench.send("in", 10s, -50.0);
  bench.run();
  const Figures level = bench.statistic("level");
  CHECK(*level.mean == Approx(3.2));
  CHECK(*level.min == 0);
  CHECK(*level.max == 4);
  CHECK(*level.last == -50);
}

TEST_CASE("the warm-up clears statistics before any input of its time, and a level keeps its value") {
  Bench<Meter> bench({.clock = {.warmup = 10s}}, {});
  bench.send("in", 5s, 6.0);
  bench.run_until(9s);
  bench.send("in", 10s, 6.0);
  bench.run_until(20s);
  CHECK(bench.statistic("count").count == 1);
  CHECK(*bench.statistic("level").min == 6);
  CHECK_FALSE(bench.statistic("tally").stddev);
}

TEST_CASE("a tally's quantiles are within 1%, and its moments survive a large offset") {
  const int count = GENERATE(1, 2, 256, 257, 20'000);
  const double offset = GENERATE(0.0, -3.0, 1e9);
  RandomStream random(3, 0, "test", "tally");
  Bench<Meter> bench;
  std::vector<double> values(count);
  for (double& value : values) bench->tally.add(value = offset + random.lognormal(2, 5));
  std::ranges::sort(values);
  const auto mean = static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L) / count);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);

  const Figures tally = bench.statistic("tally");
  CHECK(*tally.mean == Approx(mean).epsilon(1e-12));
  CHECK(*tally.p50 == Approx(values[(count + 1) / 2 - 1]).epsilon(0.01));
  CHECK(*tally.p95 == Approx(values[(95 * count + 99) / 100 - 1]).epsilon(0.01));
  CHECK(*tally.max == values.back());
  if (count > 1) CHECK(*tally.stddev == Approx(std::sqrt(squares / (count - 1))).epsilon(1e-6));
}

TEST_CASE("a tally's quantiles hold when one value comes very often") {
  Bench<Meter> bench;
  for (int i = 0; i < 200'000; ++i) bench->tally.add(i % 3 == 0 ? 9.0 + i % 50 : 7.0);
  CHECK(*bench.statistic("tally").p50 == 7);
  CHECK(*bench.statistic("tally").p95 == 51);
}

TEST_CASE("a long series is thinned to its limit, and keeps its peak") {
  BoundedSeries series(100);
  for (int i = 0; i < 1'000'000; ++i) series.add(1e9, i == 654'321 ? 1000 : i % 2);
  const std::vector<Figures::Stretch> rows = series.stretches(Unit());
  CHECK(rows.size() <= 100);
  CHECK(rows.size() >= 25);
  const auto peak = std::ranges::max_element(rows, {}, &Figures::Stretch::max);
  CHECK(peak->max == 1000);
  CHECK(peak->start <= 654'321);
  CHECK(std::next(peak)->start > 654'321);
}
