#pragma once

#include <deque>

#include "coordinator/sync/horizons.hpp"
#include "coordinator/sync/protocol_violation.hpp"
#include "coordinator/sync/router.hpp"

namespace aggsim::coordinator {

// Decides which host may work, and how far. It is pure logic: the caller carries the windows and the
// reports, in any order, and the outcome is the same.
class Synchroniser {
 public:
  // `wiring` must outlive it. An empty `trace` asks for none.
  Synchroniser(const Wiring& wiring, const Clock& clock, TraceSink trace);

  // How much a window may carry each way. A host is held back while twice this of its output waits.
  void set_window_bytes(std::size_t bytes) { window_bytes = bytes; }
  std::size_t bytes_a_window() const { return window_bytes; }
  // Nothing at or after `tag` is served, until this is called again.
  void pace(Tag tag);

  // For a driven model: the driver's next signals are sent at `tag`, so nothing after it is served.
  void expect_driver_at(Tag tag);
  Tag driver_tag() const { return driver_sends_at; }
  // Routes signals with that tag or a later one, in order. No host may be working.
  void take_from_driver(const Signals& signals) { pass_on(*driver, signals); }
  // The driver will send no more, and the run ends with `time` as if a stop link had said so.
  void release_driver(Time time);

  // Fills in a window and names its host, for as long as an idle one has work that it may do.
  std::optional<HostId> next_window(Advance& window);
  // Throws ProtocolViolation.
  void take_report(HostId host, const Report& report);

  // Ends the run where the host's signals end, so that the others can catch up to there. `progress` is what
  // it sent in its last window, if it said.
  void take_failure(HostId host, const std::optional<Report>& progress);

  bool over() const { return working_count == 0 && global() >= end; }
  // Whether the run is over, or can go on only when the driver lets it.
  bool settled() const {
    return working_count == 0 && global() >= std::min(end, driver_sends_at.next_microstep());
  }
  bool anyone_works() const { return working_count > 0; }
  bool works(HostId host) const { return hosts[host].working; }
  bool has_failed(HostId host) const { return hosts[host].failed; }
  Tag global() const { return horizons.global(); }
  // Every signal before this has gone to the trace sink.
  Tag traced_until() const { return std::min(global(), end); }
  // The last tag that the host has served.
  Tag last(HostId host) const { return hosts[host].last; }
  // As the model set it or, if `stopped`, as a stop link has lowered it.
  std::optional<Time> until() const { return run_until; }
  bool stopped() const { return stop_came; }
  // Where a run that is over has ended (rule 7).
  Time end_time() const { return run_until.value_or(latest.time()); }
  // How far the whole model has come.
  Time time_reached() const {
    return std::min(
        {over() ? end_time() : global().time(), run_until.value_or(end_time()), driver_sends_at.time()});
  }
  // The last that any host has served.
  Time latest_time() const { return latest.time(); }
  // The same, counting the aggregates of a group that are ahead of its reports, if the run is watched.
  Time latest_local_time() const { return std::max(latest, ahead).time(); }
  // Whom an idle host waits for, if anyone.
  std::optional<HostId> waits_for(HostId host) const;

 private:
  // Inputs that a host has been given, and may not have reached.
  struct Batch {
    Tag last;
    std::size_t bytes;
  };
  struct Host {
    Tag next;
    Tag last;
    Grant grant;
    std::deque<Batch> kept;
    std::size_t kept_bytes = 0;
    bool working = false;
    bool held_back = false;
    bool failed = false;
  };

  Tag limit_of(HostId host) const { return std::min({horizons.stop_cap(host), end, paced}); }
  bool may_work(HostId host);
  void fill_window(HostId host, Advance& window);
  void refresh_pending(HostId host);
  void pass_on(HostId host, const Signals& outputs);
  void stop_at(Time time);
  void note_stops(HostId host, const Signals& outputs);

  Unit unit;
  Router router;
  Horizons horizons;
  std::vector<Host> hosts;
  std::vector<HostId> candidates;  // Hosts that may have become able to work.
  std::size_t working_count = 0;
  std::size_t held_back_count = 0;
  std::size_t window_bytes;
  bool has_stops = false;
  bool stop_came = false;
  std::optional<Time> run_until;
  Tag end;
  Tag paced = Tag::never();
  std::optional<HostId> driver;
  Tag driver_sends_at = Tag::never();
  Tag latest;
  Tag ahead;
  std::optional<Tag> holders_tried_at;  // The global time whose holders have been made candidates.
};

}  // namespace aggsim::coordinator
