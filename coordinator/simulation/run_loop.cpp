#include "coordinator/simulation/run_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "coordinator/common/context.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/hosts/replies.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

// After an interrupt, a host in the middle of a long event has this long to end it.
constexpr auto time_to_end_window = 1500ms;
// A host that has had one window for longer is named in the progress line.
constexpr auto long_window = 1s;
// A run with nothing to end it says so after this long.
constexpr auto long_run = 5s;
// While some host works, the pace is raised this often for the others.
constexpr auto pace_interval = 2ms;
// Moving more would take longer than a trial does.
constexpr std::size_t most_hosts_on_one_core = 32;

// A host idles for a round trip between windows, so a window should hold what it can do in about that time.
// The bounds keep the memory of a run small, however far away its hosts are.
std::size_t window_for(std::chrono::microseconds round_trip, std::size_t hosts) {
  constexpr std::size_t bytes_a_microsecond = 400;
  constexpr std::size_t largest_window = 4 << 20;
  constexpr std::size_t all_windows = 64 << 20;
  return std::min({bytes_a_microsecond * round_trip.count(), largest_window, all_windows / (hosts + 1)});
}

double thread_seconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

void hint_if_open_ended(const Model& model, Observer& observer) {
  if (model.clock.until || model.is_driven) return;
  if (std::ranges::any_of(model.links, [](const LinkSpec& link) { return !link.to; })) return;
  observer.on_hint(
      "note: the model has no `until` and no link to run.stop, so it runs until nothing is left to do, which "
      "may be never; Ctrl-C gives the results so far, and --until sets an end");
}

}  // namespace

RunLoop::RunLoop(const Model& running, HostSet& hosts, Synchroniser& synchroniser, SignalLog& signal_log,
                 const RunOptions& options)
    : model(running),
      host_set(hosts),
      sync(synchroniser),
      log(signal_log),
      progress(hosts.context()),
      timings(hosts.size(), {MachineClock::now()}),
      processor_start(thread_seconds()) {
  sync.set_window_bytes(std::max(sync.bytes_a_window(), window_for(hosts.round_trip(), hosts.size())));
  if (options.monitor != nullptr) part_end = Time();
  if (options.realtime) {
    if (options.monitor == nullptr) pacer.emplace(*options.realtime);
  } else if (options.may_pin && hosts.size() <= most_hosts_on_one_core) {
    cores.emplace(hosts.local_scratch());
  }
}

Time RunLoop::goal() const {
  const Tag driver = sync.driver_tag();
  return driver.is_never() ? sync.end_time() : std::min(driver.time(), sync.until().value_or(driver.time()));
}

bool RunLoop::over() const { return sync.settled() && (!pacer || pacer->reached(now) >= goal()); }

template <class Test>
bool RunLoop::work_until(const Test& is_done) {
  std::optional<HostId> reporter;
  for (now = MachineClock::now(); !is_done() && !host_set.context().interrupted();
       now = MachineClock::now()) {
    if (pacer) sync.pace(Tag::end_of(pacer->reached(now)));
    if (cores) cores->review(now);
    give_windows();
    if (reporter && !sync.works(*reporter)) {
      const std::optional<HostId> other = sync.waits_for(*reporter);
      // The driver is no process of the run.
      if (other < host_set.size()) timings[*reporter].waits_for = other;
    }
    log.work();
    if (progress.due(now) || (pacer && !sync.anyone_works())) log.flush(sync);
    if (progress.due(now)) show_progress();
    if (on_delay) report_delay();
    reporter = host_set.receive(report, pacer ? keep_pace() : HostSet::longest_wait);
    if (reporter) take_report(*reporter);
  }
  if (is_done()) return true;
  Replies reports(host_set, v1::Envelope::kReport, "to end its event");
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (sync.works(host)) reports.expect(host);
  }
  const auto take = [&](HostId host, v1::Envelope& envelope) {
    host_set.read_report(host, envelope, report);
    take_report(host);
  };
  reports.collect(take, time_to_end_window);
  return false;
}

bool RunLoop::run() {
  return work_until([this] { return over(); });
}

std::optional<Time> RunLoop::run_to(Time time,
                                    const std::function<bool(MachineClock::time_point)>& cuts_short) {
  const Time from = paced_time();
  const auto end_part_at = [&](Time end) { sync.pace(Tag::end_of(part_end.emplace(end))); };
  const auto all_stand = [&] {
    return sync.over() || (!sync.anyone_works() && sync.global().time() > paced_time());
  };
  end_part_at(time);
  if (!work_until([&] { return all_stand() || cuts_short(now); })) return std::nullopt;
  if (!all_stand()) {
    sync.pace(Tag());
    if (!work_until([&] { return !sync.anyone_works(); })) return std::nullopt;
    end_part_at(std::clamp(sync.latest_local_time(), from, time));
    if (!work_until(all_stand)) return std::nullopt;
  }
  if (sync.over()) part_end = std::min(paced_time(), sync.end_time());
  return part_end;
}

void RunLoop::stand_by(bool is_paused) {
  now = MachineClock::now();
  log.flush(sync);
  if (progress.due(now)) is_paused ? progress.standing(printable(model.name) + ": paused") : show_progress();
  if (on_delay) report_delay();
  v1::Envelope incoming;
  if (const std::optional<HostId> sender = host_set.receive(incoming, 0ms))
    host_set.malformed(*sender, wire::name_of(incoming) + " came out of turn");
}

std::optional<HostFault> RunLoop::catch_up(const HostFault& fault, std::chrono::milliseconds longest) {
  const auto give_up = [&](const HostFault& one) {
    host_set.retire(one.host);
    if (!sync.has_failed(one.host)) sync.take_failure(one.host, one.progress);
  };
  give_up(fault);
  sync.pace(Tag::never());
  std::optional<HostFault> earlier;
  v1::Envelope incoming;
  for (const auto deadline = MachineClock::now() + longest;
       !sync.settled() && now < deadline && !host_set.context().interrupted(); now = MachineClock::now()) {
    try {
      give_windows();
      log.work();
      const std::optional<HostId> reporter = host_set.receive(incoming);
      if (!reporter || sync.has_failed(*reporter)) continue;
      host_set.read_report(*reporter, incoming, report);
      take_report(*reporter);
    } catch (const HostFault& another) {
      give_up(another);
      if (another.tag && another.tag < (earlier ? earlier->tag : fault.tag)) earlier = another;
    }
  }
  return earlier;
}

std::chrono::milliseconds RunLoop::keep_pace() {
  if (sync.settled()) return pacer->wait_for(goal(), now);
  return sync.anyone_works() ? pace_interval : pacer->wait_for(sync.global().time(), now);
}

void RunLoop::give_windows() {
  while (const std::optional<HostId> host = sync.next_window(window)) {
    if (on_inputs) on_inputs(*host, window.inputs);
    host_set.send(*host, window);
    HostTiming& timing = timings[*host];
    if (timing.waits_for) timing.waits[*timing.waits_for] += seconds_between(timing.since, now);
    timing.waits_for.reset();
    timing.since = now;
    ++timing.windows;
  }
}

void RunLoop::take_report(HostId host) {
  now = MachineClock::now();
  if (pacer && !sync.settled()) pacer->note_unserved(sync.global().time(), now);
  try {
    sync.take_report(host, report);
  } catch (const ProtocolViolation& violation) {
    HostFault fault(host, violation.what());
    if (violation.sender) fault.aggregate = model.aggregates[*violation.sender].name;
    throw std::move(fault);
  }
  // A host of our own finds this for itself. Another might go round for ever.
  if (sync.last(host).microstep_in_band() > model.clock.max_microsteps) {
    HostFault fault(host, "");
    fault.tag = sync.last(host);
    fault.looping = {host_set.spec(host).name};
    throw std::move(fault);
  }
  if (on_outputs) on_outputs(host, report.outputs);
  if (cores) cores->note_report(report.outputs.list.size());
  HostTiming& timing = timings[host];
  timing.working_seconds += seconds_between(std::exchange(timing.since, now), now);
}

std::optional<HostId> RunLoop::slow_host() const {
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (sync.works(host) && now - timings[host].since >= long_window) return host;
  }
  return std::nullopt;
}

void RunLoop::report_delay() {
  if (now - delay_reported < HostSet::longest_wait) return;
  delay_reported = now;
  on_delay(slow_host());
}

void RunLoop::show_progress() {
  if (now - start >= long_run) hint_if_open_ended(model, *host_set.context().observer);
  const Clock& clock = model.clock;
  const Time time = std::min(sync.global().time(), paced_time());
  std::string text =
      fmt::format("{}: {} {}", printable(model.name), show_number(clock.unit.count(time)), clock.unit.name());
  if (sync.until() && *sync.until() > Time()) {
    const double share = std::min(1.0, to_double(time.ns()) / to_double(sync.until()->ns()));
    text += fmt::format(", {:.0f}%", 100 * share);
    // A watched run may have been paused.
    if (share > 0 && !part_end)
      text += fmt::format(", {:.0f} s left", seconds_between(start, now) * (1 - share) / share);
  }
  const std::optional<HostId> host = slow_host();
  if (!host) return progress.working(text);
  progress.waiting(fmt::format("{}; waiting for {}, which is {}", text, quote(host_set.spec(*host).name),
                               host_set.is_restarting(*host) ? "being restarted" : "busy"),
                   timings[*host].since);
}

void RunLoop::account(RunResult& result) const {
  for (HostId host = 0; host < timings.size(); ++host) {
    const HostTiming& timing = timings[host];
    HostResult& entry = result.hosts[host];
    entry.windows = timing.windows;
    entry.working_seconds = timing.working_seconds;
    for (const auto& [other, seconds] : timing.waits) entry.waits.push_back({other, seconds});
    result.round_trips += timing.windows;
  }
  result.coordinator_seconds = thread_seconds() - processor_start;
  if (pacer) result.worst_lag_seconds = pacer->worst_lag();
}

}  // namespace aggsim::coordinator
