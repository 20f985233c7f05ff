#include "coordinator/watch/watched_run.hpp"

#include "coordinator/model/entity_names.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

constexpr auto least_frame_gap = 50ms;
// With nobody looking, frames are taken only so that a host that dies leaves a recent one.
constexpr auto unseen_frame_gap = 2s;
// A host may be far ahead of the others within a part, and a pause must not run on to the end.
constexpr std::int64_t fewest_parts = 50;

// At the end of each part the hosts fall idle one after another, which must be a small share of its time.
double seconds_for_a_part(const HostSet& host_set) {
  const std::chrono::duration<double> round_trip = host_set.round_trip() + 50us;
  return std::clamp(20 * round_trip.count() * static_cast<double>(host_set.size()), 0.25, 2.0);
}

}  // namespace

WatchedRun::WatchedRun(const Model& running, const Binding& bound, const RunOptions& run_options,
                       HostSet& hosts, const Synchroniser& synchroniser, RunLoop& run_loop)
    : model(running),
      deployment(bound.deployment),
      options(run_options),
      monitor(*run_options.monitor),
      host_set(hosts),
      sync(synchroniser),
      loop(run_loop),
      frames(running, bound, hosts),
      least_part_seconds(seconds_for_a_part(hosts)) {
  loop.set_delay_tap([this](std::optional<HostId> host) {
    if (!host) return monitor.note_delay({});
    monitor.note_delay(Delay{deployment.hosts[*host].plan.aggregates,
                             std::max(sync.time_reached(), sync.last(*host).time()),
                             host_set.is_restarting(*host)});
  });
  if (!frames.needs_signals()) return;
  loop.set_taps([this](HostId host, const Signals& signals) { frames.note_inputs(host, signals); },
                [this](HostId host, const Signals& signals) { frames.note_outputs(host, signals); });
}

bool WatchedRun::run() {
  frame = std::make_shared<const Frame>(frames.take(Time(), {}, false));
  frame_is_current = true;
  monitor.start(frames.outline(), frame);
  while (!sync.over() || served < sync.end_time()) {
    if (host_set.context().interrupted()) return false;
    const Orders orders = monitor.take_orders(served);
    follow(orders);
    if (orders.paused && orders.steps == 0) {
      stay_paused(orders);
      continue;
    }
    frame_is_current = false;
    if (!(orders.paused ? serve_step() : serve_part(orders))) return false;
    if (orders.paused) continue;
    const auto gap =
        monitor.is_looked_at() ? frame_gap : std::max<MachineClock::duration>(frame_gap, unseen_frame_gap);
    if (MachineClock::now() - frame_taken >= gap || monitor.focus_has_grown()) take_frame();
    if (pacer) keep_pace(orders);
  }
  take_frame(true);
  return true;
}

// The latest that the run can come to.
Time WatchedRun::last_time() const {
  return sync.over() ? sync.end_time() : sync.until().value_or(Time::from_ns(max_nanoseconds));
}

// What a part should take. In a large model, frames are rare, and long parts suit the processor's cache.
double WatchedRun::part_seconds() const {
  return std::max(least_part_seconds, std::min(std::chrono::duration<double>(frame_gap).count(), 0.5));
}

void WatchedRun::follow(const Orders& orders) {
  if (std::exchange(orders_followed, orders.number) == orders.number) return;
  pacer.reset();
  if (orders.speed && !orders.paused && !orders.pause_at)
    pacer.emplace(*orders.speed, served.value_or(Time()));
}

void WatchedRun::stay_paused(const Orders& orders) {
  if (!frame_is_current || monitor.focus_has_grown()) take_frame();
  loop.stand_by(true);
  monitor.note_paused(orders);
  monitor.wait(orders, HostSet::longest_wait);
}

bool WatchedRun::serve_step() {
  served = loop.run_to(std::min(sync.global().time(), last_time()),
                       [](MachineClock::time_point) { return false; });
  return served.has_value();
}

bool WatchedRun::serve_part(const Orders& orders) {
  const MachineClock::time_point start = MachineClock::now();
  const Time from = served.value_or(Time());
  const Time widest = served ? std::max(from + width, sync.global().time()) : Time();
  Time end = std::min({widest, last_time(), orders.pause_at.value_or(widest)});
  if (pacer) {
    end = std::min(end, pacer->reached(start));
    if (!sync.over()) pacer->note_unserved(sync.global().time(), start);
    worst_lag = std::max(worst_lag, pacer->worst_lag());
  }
  served = loop.run_to(end, [&](MachineClock::time_point now) {
    return monitor.is_to_pause() || seconds_between(start, now) > 4 * part_seconds();
  });
  if (!served) return false;
  const double seconds = seconds_between(start, MachineClock::now());
  if (seconds > part_seconds()) width = std::min(width, *served - from);
  if (seconds > part_seconds() || served == widest) adapt_width(seconds);
  return true;
}

void WatchedRun::adapt_width(double seconds) {
  const double factor = std::min(part_seconds() / seconds, seconds < part_seconds() / 16 ? 4.0 : 2.0);
  const Nanoseconds most = sync.until() ? sync.until()->ns() / fewest_parts : max_nanoseconds / 2;
  width = Duration::nearest(std::max(1.0, std::min(factor * to_double(width.ns()), to_double(most))));
}

void WatchedRun::keep_pace(const Orders& orders) {
  const std::chrono::milliseconds wait =
      pacer->wait_for(std::min(sync.global().time(), last_time()), MachineClock::now());
  if (wait == 0ms) return;
  loop.stand_by(false);
  monitor.wait(orders, std::min(wait, least_frame_gap));
}

void WatchedRun::take_frame(bool is_last) {
  const MachineClock::time_point start = MachineClock::now();
  frame = std::make_shared<const Frame>(frames.take(served.value_or(Time()), monitor.focus(), is_last));
  frame_is_current = true;
  monitor.show(frame);
  frame_taken = MachineClock::now();
  // A run that keeps pace with the wall clock has time to spare.
  frame_gap = std::max<MachineClock::duration>(least_frame_gap, (frame_taken - start) * (pacer ? 3 : 12));
}

void WatchedRun::account(RunResult& result) const {
  result.is_watched = true;
  result.keeps_series = options.keeps_series;
  if (options.realtime) result.worst_lag_seconds = worst_lag;
}

void WatchedRun::mark_failure(const HostFault& fault) {
  FailurePlace place{.entity = fault.entity};
  for (const std::string& name : fault.looping.empty() ? std::vector{fault.aggregate} : fault.looping) {
    if (const std::optional<std::uint32_t> index = aggregate_named(model, name))
      place.aggregates.push_back(*index);
  }
  if (place.aggregates.empty()) place.aggregates = deployment.hosts[fault.host].plan.aggregates;
  monitor.note_failure(std::move(place));
}

void WatchedRun::show_failure(const HostFault& fault) {
  mark_failure(fault);
  if (!frame) return;
  try {
    loop.catch_up(fault, 1s);
    std::vector<bool> unavailable(host_set.size());
    for (HostId host = 0; host < host_set.size(); ++host)
      unavailable[host] = sync.works(host) || sync.has_failed(host);
    Frame last = frames.take_after(fault, std::min(sync.traced_until().time(), loop.paced_time()),
                                   unavailable, *frame);
    if (fault.tag) last.time = fault.tag->time();
    monitor.show(std::make_shared<const Frame>(std::move(last)));
  } catch (const Error&) {
    return;  // The frame before stays, and the fault is what the user must hear of.
  }
}

}  // namespace aggsim::coordinator
