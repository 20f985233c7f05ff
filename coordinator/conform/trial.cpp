#include "coordinator/conform/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/common/context.hpp"
#include "coordinator/simulation/collect_results.hpp"
#include "coordinator/sync/protocol_violation.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::conform {
namespace {

// After so many narrow or scant windows, the rest of a run is given whole.
constexpr int most_awkward_windows = 500;
constexpr std::size_t ample_bytes = 4 << 20;
// A run that sends more, or takes the time allowed for so many answers, is too long to check.
constexpr std::size_t most_bytes = 16 << 20;
constexpr double longest_run_in_answers = 6;
// A prime, so that these windows seldom end where something happens.
constexpr int uneven_windows = 37;

std::string show(Tag tag) { return show_tag(tag, Unit()); }

Check check_of(ProtocolViolation::Rule rule) {
  switch (rule) {
    case ProtocolViolation::Rule::links:
      return Check::links;
    case ProtocolViolation::Rule::past:
      return Check::past;
    case ProtocolViolation::Rule::promise:
      return Check::promise;
    case ProtocolViolation::Rule::horizon:
      return Check::horizon;
    case ProtocolViolation::Rule::next:
      return Check::next;
    case ProtocolViolation::Rule::form:
      break;
  }
  return Check::answers;
}

Wiring wiring_of(const Fixture& fixture, const TrialOptions& trial_options) {
  Wiring wiring{.hosts = 1};
  for (std::uint32_t port = 0; port < fixture.ports.outputs.ports.size(); ++port) {
    const bool stops_run = fixture.ports.outputs.ports[port].stops_run;
    if (trial_options.linked || stops_run)
      wiring.outputs.push_back(
          {0, port, 0, {Wiring::Route{}}, stops_run ? Duration() : trial_options.stop_delay});
  }
  return wiring;
}

// Without the machine time, which differs from run to run, and the warnings, which are for people.
std::vector<std::string> read_results(v1::Results results) {
  if (results.aggregates_size() != 1) throw Error("its Results do not match its Setup");
  v1::Results::Aggregate& aggregate = *results.mutable_aggregates(0);
  read_aggregate_result(aggregate);  // It refuses what a run would.
  std::vector<std::string> texts;
  for (const v1::Statistic& statistic : aggregate.statistics()) {
    texts.push_back("the statistic {" + statistic.ShortDebugString() + "}");
  }
  aggregate.clear_statistics();
  aggregate.clear_machine_seconds();
  aggregate.clear_warnings();
  texts.push_back("the results {" + aggregate.ShortDebugString() + "}");
  return texts;
}

class Trial {
 public:
  Trial(HostUnderTest& host, const Fixture& shared, const TrialOptions& own)
      : host(host),
        fixture(shared),
        trial_options(own),
        wiring(wiring_of(fixture, trial_options)),
        router(wiring, {}) {
    record.end = fixture.options.until;
  }

  TrialResult run() {
    set_up();
    while (true) {
      const Tag pending = std::min({next, first_input(), end()});
      if (pending > horizon) offer_empty_window(pending);
      if (pending == end()) break;
      give_window(pending);
      check_length();
    }
    finish();
    return std::move(record);
  }

 private:
  Tag end() const { return Tag::end_of(record.end); }
  Tag tag_of_input(std::size_t index) const {
    return index < fixture.inputs.size() ? fixture.inputs[index].tag : Tag::never();
  }
  Tag first_input() const { return tag_of_input(given); }
  std::string said_next() const {
    return next.is_never() ? "gave no next tag" : "gave " + show(next) + " as its next tag";
  }

  void set_up() {
    v1::Envelope setup = fixture.setup;
    setup.mutable_setup()->set_replication(trial_options.replication);
    for (const v1::Envelope answer = host.ask(setup, v1::Envelope::kReady);
         const v1::Ready::Aggregate& aggregate : answer.ready().aggregates()) {
      if (!aggregate.mistakes().empty()) throw ReportedFailure(aggregate.mistakes(0).what());
    }
    v1::Envelope envelope;
    v1::Connect& connect = *envelope.mutable_connect();
    for (const Wiring::Output& output : wiring.outputs) {
      v1::Connect::Output& entry = *connect.add_outputs();
      entry.set_port(output.port);
      entry.set_reported(true);
      entry.set_leaves(true);
      if (output.stop_delay) wire::write(*output.stop_delay, *entry.mutable_stop_delay());
    }
    host.tell(envelope);
  }

  Advance ample_window(Tag up_to) const {
    return {
        .horizon = up_to, .budget_bytes = ample_bytes, .budget_seconds = fixture.options.answer_seconds / 10};
  }

  Advance plan_window(Tag pending) {
    Advance window = ample_window(end());
    const bool awkward = ++windows <= most_awkward_windows;
    if (awkward && trial_options.windows == TrialOptions::Windows::single_tags)
      window.horizon = pending.next_microstep();
    if (awkward && trial_options.windows == TrialOptions::Windows::uneven) {
      const Nanoseconds width = fixture.options.until.ns() / uneven_windows + 1;
      window.horizon = std::min(end(), Tag(Time::from_ns((pending.time().ns() / width + 1) * width)));
    }
    if (awkward && trial_options.small_byte_budget) window.budget_bytes = 1;
    if (awkward && trial_options.small_time_budget) window.budget_seconds = 1e-9;
    for (; first_input() < window.horizon; ++given) {
      const TestInput& input = fixture.inputs[given];
      window.inputs.add(input.tag, input.port, input.sender(), input.payload);
    }
    if (trial_options.windows == TrialOptions::Windows::uneven)
      window.open_horizon = std::min(first_input(), end());
    return window;
  }

  Report exchange(Advance& window) {
    horizon = window.horizon;
    v1::Envelope question;
    wire::write(window, *question.mutable_advance());
    v1::Envelope answer = host.ask(std::move(question), v1::Envelope::kReport);
    Report report;
    try {
      wire::read(*answer.mutable_report(), report);
    } catch (const Error& error) {
      throw malformed(error);
    }
    return report;
  }

  // By the host's own word it has nothing to do before `up_to`. A run would trust that, and lose the rest.
  void offer_empty_window(Tag up_to) {
    Advance window = ample_window(up_to);
    const Report report = exchange(window);
    if (report.outputs.list.empty() && report.last.value_or(last) == last) return;
    const Tag served = report.outputs.list.empty() ? *report.last : report.outputs.list.front().tag;
    if (served >= up_to) {
      throw CheckFailed(Check::horizon, fmt::format("served {}, which is not before its horizon, {}",
                                                    show(served), show(up_to)));
    }
    throw CheckFailed(Check::next,
                      fmt::format("{}, but then served {} with no new input", said_next(), show(served)));
  }

  void give_window(Tag pending) {
    Advance window = plan_window(pending);
    const Report report = exchange(window);
    try {
      check_report(0, {pending, window.horizon, window.open_horizon, quiet_until, next}, report, router,
                   Unit());
    } catch (const ProtocolViolation& violation) {
      const bool past_stop = violation.rule == ProtocolViolation::Rule::horizon && trial_options.stop_delay;
      throw CheckFailed(past_stop ? Check::stops : check_of(violation.rule), violation.what());
    }
    last = *report.last;
    next = report.next;
    quiet_until = std::max(quiet_until, report.quiet_until);
    check_kept_inputs();
    if (window.budget_bytes == 1) check_budget(report.outputs.list);
    keep(report.outputs);
  }

  static void check_budget(const std::vector<Signal>& sent) {
    if (sent.empty() || sent.front().tag == sent.back().tag) return;
    throw CheckFailed(Check::budgets, fmt::format("spent its budget of output at {}, but went on to {}",
                                                  show(sent.front().tag), show(sent.back().tag)));
  }

  void check_kept_inputs() {
    while (served_inputs < given && tag_of_input(served_inputs) <= last) ++served_inputs;
    if (served_inputs == given || next <= tag_of_input(served_inputs)) return;
    throw CheckFailed(Check::next, fmt::format("{}, although it has yet to serve its input of {}",
                                               said_next(), show(tag_of_input(served_inputs))));
  }

  void keep(const Signals& outputs) {
    bytes_sent += outputs.bytes();
    std::string_view payloads = outputs.payloads;
    for (const Signal& signal : outputs.list) {
      const PortInfo& port = fixture.ports.outputs.ports[signal.port];
      TrialResult::Sent& sent = record.signals.emplace_back(TrialResult::Sent{signal.tag, port.name});
      try {
        port.kind->append_json(payloads.substr(0, signal.size), Unit(), sent.value);
      } catch (const Error&) {
        throw CheckFailed(Check::answers, fmt::format("sent a signal on {} at {} that is no {}",
                                                      quote(port.name), show(signal.tag), port.kind->name()));
      }
      payloads.remove_prefix(signal.size);
      if (const std::optional<Duration>& delay = router.output(0, signal.port)->stop_delay)
        record.end = std::min(record.end, signal.tag.time() + *delay);
    }
  }

  void check_length() const {
    fixture.options.launch.context.throw_if_interrupted();
    const double seconds = seconds_between(started, MachineClock::now());
    if (bytes_sent <= most_bytes && seconds <= longest_run_in_answers * fixture.options.answer_seconds)
      return;
    throw NotTestable(fmt::format(
        "its run is too long to check: after {} signals it has reached {}. Give an earlier --until",
        record.signals.size(), show(last)));
  }

  void finish() {
    v1::Envelope question;
    wire::write(record.end, *question.mutable_finish()->mutable_end());
    const v1::Envelope answer = host.ask(question, v1::Envelope::kResults);
    record.retire = answer.results().retire();
    try {
      record.results = read_results(answer.results());
    } catch (const Error& error) {
      throw malformed(error);
    }
  }

  HostUnderTest& host;
  const Fixture& fixture;
  const TrialOptions& trial_options;
  Wiring wiring;
  Router router;
  TrialResult record;
  Tag horizon;  // Of the last window.
  Tag last;
  Tag next;
  Tag quiet_until;
  std::size_t given = 0;  // Of the fixture's inputs.
  std::size_t served_inputs = 0;
  std::size_t bytes_sent = 0;
  int windows = 0;
  MachineClock::time_point started = MachineClock::now();
};

}  // namespace

TrialResult run_trial(HostUnderTest& host, const Fixture& fixture, const TrialOptions& trial_options) {
  return Trial(host, fixture, trial_options).run();
}

}  // namespace aggsim::coordinator::conform
