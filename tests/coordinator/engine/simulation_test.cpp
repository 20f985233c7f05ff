#include <aggsim/simulation.hpp>
#include <catch2/catch.hpp>
#include <cmath>
#include <future>

using namespace aggsim;
using namespace std::chrono_literals;

namespace {

const Simulation::ModelText tank{R"(
parameters: {leak: 0}
clock: {until: 10}
aggregates:
  tank: {type: ode, params: {inputs: [flow], states: {level: 0}, rates: {level: flow - $leak}, period: 1}}
  exit: {type: sink}
links: [self.flow -> tank.flow, tank.level -> self.level, self.orders -> exit.in]
)"};

double level_of(const Simulation& simulation) {
  return simulation.get("level").value_or(Simulation::Signal{.number = NAN}).number;
}

double fill(double flow) {
  Simulation simulation(tank, {});
  simulation.send("flow", flow);
  while (simulation.running()) simulation.advance(3s);
  return level_of(simulation);
}

class Impatient : public Observer {
 public:
  void on_poll() override { source.request_stop(); }

  std::stop_source source;
};

}  // namespace

TEST_CASE("a program sends, advances, reads and starts over", "[engine]") {
  Simulation simulation(tank, {.inputs = {{"flow", 2.0}}});
  simulation.advance("3 s");
  simulation.send("orders", Simulation::Json{R"({"size": 2})"});
  simulation.advance(0s);
  CHECK(level_of(simulation) == Approx(6));
  CHECK(simulation.take("level").size() == 4);
  CHECK(simulation.statistics().statistics.at("exit.arrived").at("count") == 1);
  CHECK_THROWS_AS(simulation.send("flow", Simulation::Serialised{"aggsim.v1.Text", ""}), Error);
  CHECK(simulation.finish().ended == "stop");

  simulation.reset({.set = {{"leak", "1"}}});
  simulation.advance_to(Time(1h));
  CHECK(simulation.now() == Time(10s));
  CHECK(level_of(simulation) == Approx(10));
  CHECK(simulation.finish().ended == "until");
}

TEST_CASE("several simulations work at once in one process", "[engine]") {
  auto other = std::async(std::launch::async, fill, 3);
  CHECK(fill(1) == Approx(10));
  CHECK(other.get() == Approx(30));
}

TEST_CASE("a mistake in a text names its line", "[engine]") {
  const Simulation::ModelText wrong{"aggregates:\n  exit: {type: snk}", "mine.yaml"};
  CHECK_THROWS_AS(Simulation(wrong, {}), Simulation::ModelError);
  CHECK_THROWS_WITH(Simulation(wrong, {}), Catch::StartsWith("mine.yaml:2: "));
}

TEST_CASE("a stop token ends one simulation, and keeps its results", "[engine]") {
  const auto observer = std::make_shared<Impatient>();
  const std::stop_source later;
  Simulation endless(Simulation::ModelText{"aggregates: {door: {type: source, params: {interval: 1 ns}}}"},
                     {.stop = later.get_token(), .observer = observer});
  observer->source = later;
  CHECK_THROWS_AS(endless.advance(1h), Simulation::Interrupted);
  CHECK(endless.finish().ended == "interrupted");
  CHECK(fill(1) == Approx(10));
}
