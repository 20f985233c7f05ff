#include "coordinator/sync/synchroniser.hpp"

#include <catch2/catch.hpp>
#include <map>

using namespace aggsim;
using namespace aggsim::coordinator;
using Catch::Contains;

namespace {

Duration ns(int count) { return Duration::from_ns(count); }
Tag at(int time, std::uint32_t microstep = 0) { return Tag(Time(ns(time)), microstep); }

// Each host's one output feeds the next one's input.
Wiring line_of(HostId hosts, bool closed, Duration delay = {}) {
  Wiring wiring{hosts};
  for (HostId host = 0; host + (closed ? 0 : 1) < hosts; ++host) {
    wiring.outputs.push_back({host, 0, host, {{(host + 1) % hosts, 0, delay}}});
  }
  return wiring;
}

std::map<HostId, Advance> all_windows(Synchroniser& sync) {
  std::map<HostId, Advance> windows;
  for (Advance window; const auto host = sync.next_window(window);) windows[*host] = window;
  return windows;
}

// It has served up to `last`, and has sent `count` signals then.
Report report_of(Tag last, Tag next, int count = 0) {
  Report report{.last = last, .next = next};
  for (int i = 0; i < count; ++i) report.outputs.add(last, 0, 0, "12345678");
  return report;
}

}  // namespace

TEST_CASE("a chain runs as a pipeline: the first host works on while the next has its signals") {
  const Wiring wiring = line_of(2, false);
  Synchroniser sync(wiring, {}, {});
  all_windows(sync);
  sync.take_report(1, report_of(at(0), Tag::never()));
  sync.take_report(0, report_of(at(500), at(600), 1000));

  const auto windows = all_windows(sync);
  REQUIRE(windows.size() == 2);
  CHECK(windows.at(1).inputs.list.size() == 1000);
  CHECK((windows.at(1).horizon == at(600, 1)));
}

TEST_CASE("a host is held back while its output is not taken, and goes on once it is") {
  const Wiring wiring = line_of(2, false);
  Synchroniser sync(wiring, {}, {});
  sync.set_window_bytes(320);
  all_windows(sync);
  int time = 0;
  do {
    ++time;
    sync.take_report(0, report_of(at(time), at(time + 1), 10));
  } while (!all_windows(sync).empty() && time < 100);
  CHECK(time == 2);
  CHECK(sync.waits_for(0) == 1U);

  sync.take_report(1, report_of(at(0), Tag::never()));
  const auto windows = all_windows(sync);
  CHECK(windows.at(1).inputs.list.size() == 10);
  CHECK(windows.contains(0));
}

TEST_CASE("one signal goes round a loop of any size at one window a hop") {
  const HostId hosts = GENERATE(2, 5, 1000);
  const Wiring wiring = line_of(hosts, true, ns(1));
  Synchroniser sync(wiring, {}, {});
  REQUIRE(all_windows(sync).size() == hosts);
  for (HostId host = 0; host < hosts; ++host)
    sync.take_report(host, report_of(at(0), Tag::never(), host == 0 ? 1 : 0));
  for (int hop = 1; hop <= 2000; ++hop) {
    const auto windows = all_windows(sync);
    REQUIRE(windows.size() == 1);
    REQUIRE(windows.at(hop % hosts).inputs.list.size() == 1);
    sync.take_report(hop % hosts, report_of(at(hop), Tag::never(), 1));
  }
}

TEST_CASE("in a loop with no delay, a host may run on until it sends") {
  const Wiring wiring = line_of(2, true);
  Synchroniser sync(wiring, {}, {});
  all_windows(sync);
  sync.take_report(0, report_of(at(0), at(10)));
  sync.take_report(1, report_of(at(0), at(50)));

  const Advance window = all_windows(sync).at(0);
  CHECK((window.horizon == at(10, 2)));
  CHECK((window.open_horizon == at(50, 1)));
  Report past_its_send = report_of(at(20), at(40), 1);
  past_its_send.last = at(30);
  CHECK_THROWS_WITH(sync.take_report(0, past_its_send), Contains("not before its horizon"));
  CHECK_NOTHROW(sync.take_report(0, report_of(at(20), at(30), 1)));
}

TEST_CASE("a report that breaks a rule is refused, with the rule") {
  const Wiring wiring = line_of(2, true, ns(10));
  Synchroniser sync(wiring, {.unit = Unit(ns(1))}, {});
  all_windows(sync);
  Report promise = report_of(at(0), at(4));
  promise.quiet_until = at(6);
  sync.take_report(0, promise);
  sync.take_report(1, report_of(at(0), at(4)));
  REQUIRE(all_windows(sync).contains(0));

  CHECK_THROWS_WITH(sync.take_report(0, report_of(at(3), at(9), 1)), Contains("in the past: at 3 ns"));
  CHECK_THROWS_WITH(sync.take_report(0, report_of(at(5), at(9), 1)),
                    Contains("promise to be quiet until 6 ns"));
  CHECK_THROWS_WITH(sync.take_report(0, report_of(at(14), at(20), 1)),
                    Contains("not before its horizon, 14 ns"));
  CHECK_THROWS_WITH(sync.take_report(0, report_of(at(0), at(4))), Contains("no progress"));
  sync.take_report(0, report_of(at(6), at(9), 1));
  CHECK_THROWS_WITH(sync.take_report(0, report_of(at(9), at(10))), Contains("without an Advance"));
}

TEST_CASE("nothing is served ahead of the pace") {
  const Wiring wiring = line_of(1, false);
  Synchroniser sync(wiring, {}, {});
  sync.pace(at(5));
  CHECK((all_windows(sync).at(0).horizon == at(5)));
  sync.take_report(0, report_of(at(0), at(7)));
  CHECK(all_windows(sync).empty());
  sync.pace(at(8));
  CHECK((all_windows(sync).at(0).horizon == at(8)));
}
