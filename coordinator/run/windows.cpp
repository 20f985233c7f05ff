#include "coordinator/run/windows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <ctime>

#include "coordinator/results/columns.hpp"
#include "coordinator/run/answers.hpp"
#include "coordinator/run/console.hpp"
#include "coordinator/run/interrupt.hpp"
#include "proto/wire/convert.hpp"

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

// Once, however many replications there are.
void remark_if_open_ended(const Model& model) {
  static std::atomic_flag asked;
  if (model.clock.until || asked.test_and_set()) return;
  if (std::ranges::any_of(model.links, [](const LinkSpec& link) { return !link.to; })) return;
  console::say(
      "note: the model has no `until` and no link to run.stop, so it runs until nothing is left to do, which "
      "may be never; Ctrl-C gives the results so far, and --until sets an end");
}

}  // namespace

Windows::Windows(const Model& running, Fleet& hosts, Synchroniser& synchroniser, SignalLog& signal_log,
                 const RunOptions& options)
    : model(running),
      fleet(hosts),
      sync(synchroniser),
      log(signal_log),
      timesheets(hosts.size(), {MachineClock::now()}),
      processor_start(thread_seconds()) {
  sync.set_window_bytes(std::max(sync.bytes_a_window(), window_for(hosts.round_trip(), hosts.size())));
  if (options.realtime) {
    pacer.emplace(*options.realtime);
  } else if (options.may_pin && hosts.size() <= most_hosts_on_one_core) {
    cores.emplace(hosts.local_scratch());
  }
}

bool Windows::over() const { return sync.over() && (!pacer || pacer->reached(now) >= sync.end_time()); }

bool Windows::run() {
  v1::Envelope incoming;
  std::optional<HostId> reporter;
  for (; !over() && !interrupted(); now = MachineClock::now()) {
    if (pacer) sync.pace(Tag::end_of(pacer->reached(now)));
    if (cores) cores->review(now);
    give_windows();
    if (reporter && !sync.works(*reporter)) timesheets[*reporter].waits_for = sync.waits_for(*reporter);
    log.work();
    if (progress.due(now) || (pacer && !sync.anyone_works())) log.flush(sync);
    if (progress.due(now)) show_progress();
    reporter = fleet.receive(incoming, pacer ? keep_pace() : Fleet::patience);
    if (reporter) take_report(*reporter, incoming);
  }
  if (over()) return true;
  Answers reports(fleet, v1::Envelope::kReport, "to end its event");
  for (HostId host = 0; host < fleet.size(); ++host) {
    if (sync.works(host)) reports.expect(host);
  }
  reports.collect([&](HostId host, v1::Envelope& envelope) { take_report(host, envelope); },
                  time_to_end_window);
  return false;
}

std::optional<HostFault> Windows::catch_up(const HostFault& fault, std::chrono::milliseconds longest) {
  const auto give_up = [&](const HostFault& one) {
    fleet.retire(one.host);
    if (!sync.has_failed(one.host)) sync.take_failure(one.host, one.progress);
  };
  give_up(fault);
  sync.pace(Tag::never());
  std::optional<HostFault> earlier;
  v1::Envelope incoming;
  for (const auto deadline = MachineClock::now() + longest; !sync.over() && now < deadline && !interrupted();
       now = MachineClock::now()) {
    try {
      give_windows();
      log.work();
      const std::optional<HostId> reporter = fleet.receive(incoming);
      if (reporter && !sync.has_failed(*reporter)) take_report(*reporter, incoming);
    } catch (const HostFault& another) {
      give_up(another);
      if (another.tag && another.tag < (earlier ? earlier->tag : fault.tag)) earlier = another;
    }
  }
  return earlier;
}

std::chrono::milliseconds Windows::keep_pace() {
  if (sync.over()) return pacer->wait_for(sync.end_time(), now);
  return sync.anyone_works() ? pace_interval : pacer->wait_for(sync.global().time(), now);
}

void Windows::give_windows() {
  while (const std::optional<HostId> host = sync.next_window(window)) {
    v1::Advance& message = *outgoing.mutable_advance();
    message.Clear();
    wire::write(window, message);
    fleet.send(*host, outgoing);
    // Its room serves the next window.
    if (message.has_inputs()) window.inputs.payloads.swap(*message.mutable_inputs()->mutable_payloads());
    Timesheet& sheet = timesheets[*host];
    if (sheet.waits_for) sheet.waits[*sheet.waits_for] += seconds_between(sheet.since, now);
    sheet.waits_for.reset();
    sheet.since = now;
    ++sheet.windows;
  }
}

void Windows::take_report(HostId host, v1::Envelope& envelope) {
  now = MachineClock::now();
  if (pacer && !sync.over()) pacer->note_unserved(sync.global().time(), now);
  try {
    if (!envelope.has_report()) throw Error(wire::name_of(envelope) + " came where a Report was due");
    wire::read(*envelope.mutable_report(), report);
  } catch (const Error& error) {
    fleet.malformed(host, error.what());
  }
  try {
    sync.take_report(host, report);
  } catch (const Breach& breach) {
    HostFault fault(host, breach.what());
    if (breach.sender) fault.aggregate = model.aggregates[*breach.sender].name;
    throw std::move(fault);
  }
  // A host of our own finds this for itself. Another might go round for ever.
  if (sync.last(host).microstep_in_band() > model.clock.max_microsteps) {
    HostFault fault(host, "");
    fault.tag = sync.last(host);
    fault.restless = {fleet.spec(host).name};
    throw std::move(fault);
  }
  if (cores) cores->note_report(report.outputs.list.size());
  Timesheet& sheet = timesheets[host];
  sheet.working_seconds += seconds_between(std::exchange(sheet.since, now), now);
}

void Windows::show_progress() {
  if (now - start >= long_run) remark_if_open_ended(model);
  const Clock& clock = model.clock;
  const Time time = std::min(sync.global().time(), paced_time());
  std::string text =
      fmt::format("{}: {} {}", printable(model.name), show_number(clock.unit.count(time)), clock.unit.name());
  if (sync.until() && *sync.until() > Time()) {
    const double share = std::min(1.0, to_double(time.ns()) / to_double(sync.until()->ns()));
    text += fmt::format(", {:.0f}%", 100 * share);
    if (share > 0) text += fmt::format(", {:.0f} s left", seconds_between(start, now) * (1 - share) / share);
  }
  for (HostId host = 0; host < fleet.size(); ++host) {
    if (!sync.works(host) || now - timesheets[host].since < long_window) continue;
    return progress.waiting(
        fmt::format("{}; waiting for {}, which is busy", text, quote(fleet.spec(host).name)),
        timesheets[host].since);
  }
  progress.working(text);
}

void Windows::account(RunResult& result) const {
  for (HostId host = 0; host < timesheets.size(); ++host) {
    const Timesheet& sheet = timesheets[host];
    HostResult& entry = result.hosts[host];
    entry.windows = sheet.windows;
    entry.working_seconds = sheet.working_seconds;
    for (const auto& [other, seconds] : sheet.waits) entry.waits.push_back({other, seconds});
    result.round_trips += sheet.windows;
  }
  result.coordinator_seconds = thread_seconds() - processor_start;
  if (pacer) result.worst_lag_seconds = pacer->worst_lag();
}

}  // namespace aggsim::coordinator
