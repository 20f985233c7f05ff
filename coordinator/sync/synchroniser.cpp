#include "coordinator/sync/synchroniser.hpp"

namespace aggsim::coordinator {
namespace {

// A full window fits a processor's cache, and all of a large model's together stay small.
constexpr std::size_t largest_window = 384 << 10;
constexpr std::size_t smallest_window = 16 << 10;
constexpr std::size_t all_windows = 16 << 20;

// Short enough for a prompt Ctrl-C and for slow neighbours to overlap.
constexpr double window_seconds = 0.02;

}  // namespace

Synchroniser::Synchroniser(const Wiring& wiring, const Clock& clock, TraceSink trace)
    : unit(clock.unit),
      router(wiring, std::move(trace)),
      horizons(wiring),
      hosts(wiring.hosts),
      window_bytes(std::clamp(all_windows / std::max(wiring.hosts, 1U), smallest_window, largest_window)),
      has_stops(
          std::ranges::any_of(wiring.outputs, [](const auto& one) { return one.stop_delay.has_value(); })),
      run_until(clock.until),
      end(Tag::end_of(clock.until.value_or(Time::from_ns(max_nanoseconds)))),
      driver(wiring.driver) {
  if (!driver) return;
  hosts[*driver].next = Tag::never();
  refresh_pending(*driver);
  expect_driver_at(Tag());
}

void Synchroniser::expect_driver_at(Tag tag) {
  driver_sends_at = tag;
  horizons.expect_driver_at(tag);
  horizons.recompute(candidates);
  pace(Tag::never());
}

void Synchroniser::release_driver(Time time) {
  if (time != run_until) stop_at(time);
  expect_driver_at(Tag::never());
}

void Synchroniser::pace(Tag tag) {
  paced = std::min(tag, driver_sends_at.next_microstep());
  for (HostId host = 0; host < hosts.size(); ++host) candidates.push_back(host);
}

bool Synchroniser::may_work(HostId id) {
  Host& host = hosts[id];
  if (host.working) return false;
  const Tag horizon = std::min(horizons.horizon(id), limit_of(id));
  const Tag pending = horizons.pending(id);
  if (pending >= horizon) return false;

  const bool holds_global = pending == global();
  const bool held_back = router.backlog(id) >= 2 * window_bytes && !holds_global;
  if (std::exchange(host.held_back, held_back) != held_back) {
    held_back ? ++held_back_count : --held_back_count;
    holders_tried_at.reset();
  }
  if (held_back) return false;
  // No one can learn anything from this window, so it may as well be part of a later one.
  const bool can_wait = horizon <= horizons.quiet_until(id) && horizon < std::min(end, paced);
  return !can_wait || (holds_global && held_back_count > 0);
}

std::optional<HostId> Synchroniser::next_window(Advance& window) {
  while (!candidates.empty() || holders_tried_at != global()) {
    if (candidates.empty()) {
      holders_tried_at = global();
      if (global() < end) horizons.add_global_holders(candidates);
      continue;
    }
    const HostId host = candidates.back();
    candidates.pop_back();
    if (!may_work(host)) continue;
    fill_window(host, window);
    return host;
  }
  if (anyone_works() || global() >= std::min(end, paced)) return std::nullopt;
  // All who could work have chosen to wait, so one that holds the global time goes.
  horizons.add_global_holders(candidates);
  const HostId host = candidates.back();
  fill_window(host, window);
  return host;
}

void Synchroniser::fill_window(HostId id, Advance& window) {
  Host& host = hosts[id];
  const Tag from = horizons.pending(id);
  const Tag limit = limit_of(id);
  window.inputs.clear();
  // One that has enough left to do gets no more, so that what it keeps is bounded.
  if (host.kept_bytes < window_bytes || host.next >= router.first_input(id)) {
    router.take_inputs(id, std::min(horizons.horizon(id), limit), window_bytes, window.inputs, candidates);
  }
  if (!window.inputs.list.empty()) {
    host.kept.push_back({window.inputs.list.back().tag, window.inputs.bytes()});
    host.kept_bytes += window.inputs.bytes();
  }
  const Tag bound = std::min(limit, router.first_input(id));
  window.horizon = std::min(horizons.horizon(id), bound);
  window.open_horizon = window.horizon < bound ? std::min(horizons.open_horizon(id), bound) : Tag();
  window.budget_bytes = window_bytes;
  window.budget_seconds = window_seconds;

  host.grant = {from, window.horizon, window.open_horizon, horizons.quiet_until(id), host.next};
  host.next = from;
  host.working = true;
  ++working_count;
  if (std::exchange(host.held_back, false)) --held_back_count;
}

void Synchroniser::refresh_pending(HostId host) {
  horizons.set_pending(
      host, hosts[host].failed ? Tag::never() : std::min(hosts[host].next, router.first_input(host)));
}

void Synchroniser::note_stops(HostId host, const Signals& outputs) {
  for (const Signal& signal : outputs.list) {
    const std::optional<Duration>& delay = router.output(host, signal.port)->stop_delay;
    if (delay) stop_at(signal.tag.time() + *delay);
  }
}

void Synchroniser::stop_at(Time time) {
  if (Tag(time) >= end) return;
  run_until = time;
  end = Tag::end_of(time);
  stop_came = true;
  // A host that chose to wait may now be looking at the run's end.
  pace(paced);
}

void Synchroniser::take_report(HostId id, const Report& report) {
  Host& host = hosts[id];
  if (!host.working)
    throw ProtocolViolation(ProtocolViolation::Rule::form, "sent a Report without an Advance");
  check_report(id, host.grant, report, router, unit);
  host.working = false;
  --working_count;
  host.next = report.next;
  host.last = std::max(host.last, *report.last);
  latest = std::max(latest, host.last);
  ahead = std::max(ahead, report.ahead);
  for (; !host.kept.empty() && host.kept.front().last <= host.last; host.kept.pop_front()) {
    host.kept_bytes -= host.kept.front().bytes;
  }
  if (!host.kept.empty() && report.next.is_never())
    throw ProtocolViolation(ProtocolViolation::Rule::next,
                            "gives no next tag, although it has inputs that it has not served");
  horizons.promise_quiet(id, report.quiet_until);
  if (has_stops) note_stops(id, report.outputs);
  pass_on(id, report.outputs);
}

void Synchroniser::take_failure(HostId id, const std::optional<Report>& progress) {
  Host& host = hosts[id];
  Tag reached = host.working ? host.grant.from : global();
  const Signals none;
  const Signals* sent = &none;
  try {
    if (host.working && progress) {
      const Tag limit = check_signals(id, host.grant, progress->outputs, router, unit);
      reached = std::max(reached, std::min(progress->next, limit));
      sent = &progress->outputs;
    }
  } catch (const ProtocolViolation&) {
    sent = &none;  // The failure is the better account of what went wrong.
  }
  if (std::exchange(host.working, false)) --working_count;
  if (std::exchange(host.held_back, false)) --held_back_count;
  host.failed = true;
  end = std::min(end, reached);
  pace(paced);
  pass_on(id, *sent);
}

void Synchroniser::pass_on(HostId id, const Signals& outputs) {
  const std::size_t first_reached = candidates.size();
  candidates.push_back(id);
  router.post(id, outputs, end, candidates);
  for (std::size_t i = first_reached; i < candidates.size(); ++i) refresh_pending(candidates[i]);
  horizons.pass_on(id, candidates);
  router.release_trace(traced_until(), candidates);
}

std::optional<HostId> Synchroniser::waits_for(HostId host) const {
  return hosts[host].held_back ? router.main_consumer(host) : horizons.bounded_by(host);
}

}  // namespace aggsim::coordinator
