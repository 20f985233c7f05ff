// The worked example of "Stages, slices and the open horizon" in docs/development.md.
#include <aggsim/sdk.hpp>
#include <catch2/catch.hpp>

#include "aggregates/sdk/kernel/kernel.hpp"

using namespace aggsim;
using namespace std::chrono_literals;

namespace {

Tag at_second(int seconds, std::uint32_t microstep = 0) {
  return Tag(Time() + Duration(std::chrono::seconds(seconds)), microstep);
}

// Sends at every second, or passes its input on. At `lab_second` it sends to another host too.
struct Relay : Aggregate {
  Relay(std::string& order, int second) : served(order), lab_second(second) {}

  void on_start() override {
    if (name() == "door") tick.every(Period(1s), now());
  }
  void pass() {
    const int second = static_cast<int>(unit().count(now()));
    served += name() + std::to_string(second) + " ";
    out.send(0);
    if (second == lab_second) lab.send(0);
  }

  std::string& served;
  int lab_second;
  Input<Real> in{this, "in", [this](Real) { pass(); }};
  Output<Real> out{this, "out"};
  Output<Real> again{this, "again"};
  Output<Real> lab{this, "lab"};
  Timer tick{this, "tick", &Relay::pass};
};

// Serves the example's window. Returns who was served at which second, in the order of serving.
std::string serve_example(int lab_second, Report& report) {
  std::string order;
  kernel::Kernel host(kernel::RunSettings{});
  const AggregateType type{"relay", "", [&] { return std::make_unique<Relay>(order, lab_second); }};
  std::uint32_t rank = 0;
  for (const char* name : {"check", "cut", "door"}) host.add(type, {name, rank++}, {});
  // check.again -> cut.in, cut.out -> check.in, door.out -> cut.in
  for (const auto& [output, input] : {std::pair(1, 1), {3, 0}, {6, 1}}) {
    host.link_output(output, false, false, std::nullopt);
    host.link_inside(output, input, Duration());
  }
  host.link_output(2, true, true, std::nullopt);  // check.lab

  Advance earlier{.horizon = at_second(35)};
  host.advance(earlier, report);
  order.clear();
  Advance window{.horizon = at_second(40), .open_horizon = at_second(100)};
  host.advance(window, report);
  return order;
}

const std::string first_slice =
    "door35 door36 door37 door38 door39 "
    "cut35 check35 cut36 check36 cut37 check37 cut38 check38 cut39 check39 ";

}  // namespace

TEST_CASE("stages serve a slice in turn, and past the horizon go tag by tag until one sends", "[kernel]") {
  Report report;
  CHECK(serve_example(41, report) == first_slice + "door40 cut40 check40 door41 cut41 check41 ");
  REQUIRE(report.outputs.list.size() == 1);
  CHECK(report.outputs.list[0].tag == at_second(41, 2));
  CHECK(report.last == at_second(41, 2));
  CHECK(report.next == at_second(42));
}

TEST_CASE("a signal that leaves before the horizon ends the window at the horizon", "[kernel]") {
  Report report;
  CHECK(serve_example(37, report) == first_slice);
  CHECK(report.next == at_second(40));
}

TEST_CASE("a host that sends nothing runs to its open horizon", "[kernel]") {
  Report report;
  CHECK(serve_example(-1, report).ends_with("door99 cut99 check99 "));
  CHECK(report.next == at_second(100));
}
