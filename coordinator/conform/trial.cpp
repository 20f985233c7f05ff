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
  const std::vector<PortInfo>& ports = fixture.ports.outputs.ports;
  if (const Arrangement* arrangement = trial_options.arrangement) {
    for (std::uint32_t port = 0; port < ports.size() * arrangement->setup.aggregates_size(); ++port) {
      if (arrangement->reports_inner_links ||
          std::ranges::count(arrangement->links.inner_links(), port, &v1::Connect::Link::output) == 0)
        wiring.outputs.push_back({0, port, 0, {Wiring::Route{}}});
    }
    return wiring;
  }
  for (std::uint32_t port = 0; port < ports.size(); ++port) {
    const bool stops_run = ports[port].stops_run;
    if (trial_options.linked || stops_run)
      wiring.outputs.push_back(
          {0, port, 0, {Wiring::Route{}}, stops_run ? Duration() : trial_options.stop_delay});
  }
  return wiring;
}

// Without the machine time, which differs from run to run, and the warnings, which are for people.
void add_results(v1::Results::Aggregate aggregate, const std::string& whose, TrialResult& record) {
  read_aggregate_result(aggregate);  // It refuses what a run would.
  for (const v1::Statistic& statistic : aggregate.statistics())
    record.statistics.push_back("the statistic {" + statistic.ShortDebugString() + "}" + whose);
  aggregate.clear_statistics();
  aggregate.clear_machine_seconds();
  aggregate.clear_warnings();
  record.counts.push_back("the results {" + aggregate.ShortDebugString() + "}" + whose);
}

class Trial {
 public:
  Trial(HostUnderTest& host, const Fixture& shared, const TrialOptions& own)
      : host(host),
        fixture(shared),
        trial_options(own),
        setup(own.arrangement != nullptr ? own.arrangement->setup : fixture.setup.setup()),
        inputs(own.arrangement != nullptr ? own.arrangement->inputs : fixture.inputs),
        wiring(wiring_of(fixture, trial_options)),
        router(wiring, {}) {
    record.end = fixture.options.until;
    if (setup.aggregates(0).has_step()) step = wire::read(setup.aggregates(0).step());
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
    return index < inputs.size() ? inputs[index].tag : Tag::never();
  }
  Tag first_input() const { return tag_of_input(given); }
  std::string said_next() const {
    return next.is_never() ? "gave no next tag" : "gave " + show(next) + " as its next tag";
  }

  // An aggregate's name is shown only where there may be several.
  bool names_aggregates() const { return trial_options.arrangement != nullptr && !step; }

  void set_up() {
    v1::Envelope question;
    *question.mutable_setup() = setup;
    question.mutable_setup()->set_replication(trial_options.replication);
    const v1::Ready ready = host.ask(question, v1::Envelope::kReady).ready();
    if (ready.aggregates_size() != setup.aggregates_size())
      throw malformed(Error("its Ready does not match its Setup"));
    for (const v1::Ready::Aggregate& aggregate : ready.aggregates()) {
      if (!aggregate.mistakes().empty()) throw RefusedSetup(aggregate.mistakes(0).what());
    }
    v1::Envelope envelope;
    v1::Connect& connect = *envelope.mutable_connect();
    if (trial_options.arrangement != nullptr) connect = trial_options.arrangement->links;
    for (std::uint32_t port = 0; port < fixture.ports.outputs.ports.size() * setup.aggregates_size();
         ++port) {
      const Wiring::Output* output = router.output(0, port);
      if (output == nullptr && trial_options.arrangement == nullptr) continue;
      v1::Connect::Output& entry = *connect.add_outputs();
      entry.set_port(port);
      entry.set_reported(output != nullptr);
      entry.set_leaves(output != nullptr);
      if (output != nullptr && output->stop_delay)
        wire::write(*output->stop_delay, *entry.mutable_stop_delay());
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
      const TestInput& input = inputs[given];
      window.inputs.add(input.tag, input.port, input.sender, input.payload);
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
    if (step) check_steps(report);
    check_kept_inputs();
    if (window.budget_bytes == 1) check_budget(report.outputs.list);
    keep(report.outputs);
  }

  static void check_budget(const std::vector<Signal>& sent) {
    if (sent.empty() || sent.front().tag == sent.back().tag) return;
    throw CheckFailed(Check::budgets, fmt::format("spent its budget of output at {}, but went on to {}",
                                                  show(sent.front().tag), show(sent.back().tag)));
  }

  void check_steps(const Report& report) const {
    const auto check = [&](const char* did, Tag tag) {
      if (tag.is_never() || rounded(tag, *step) == tag) return;
      throw CheckFailed(Check::steps, fmt::format("{} {}, which is no whole step", did, show(tag)));
    };
    for (const Signal& signal : report.outputs.list) check("sent a signal at", signal.tag);
    check("served", last);
    check("gave as its next tag", next);
  }

  void check_kept_inputs() {
    const auto due = [&] {
      return step ? rounded(tag_of_input(served_inputs), *step) : tag_of_input(served_inputs);
    };
    while (served_inputs < given && due() <= last) ++served_inputs;
    if (served_inputs == given || next <= due()) return;
    throw CheckFailed(Check::next, fmt::format("{}, although it has yet to serve its input of {}",
                                               said_next(), show(tag_of_input(served_inputs))));
  }

  void keep(const Signals& outputs) {
    bytes_sent += outputs.bytes();
    std::string_view payloads = outputs.payloads;
    for (const Signal& signal : outputs.list) {
      const std::vector<PortInfo>& ports = fixture.ports.outputs.ports;
      const PortInfo& port = ports[signal.port % ports.size()];
      const std::string& sender = setup.aggregates(static_cast<int>(signal.port / ports.size())).name();
      TrialResult::Sent& sent = record.signals.emplace_back(
          TrialResult::Sent{signal.tag, names_aggregates() ? sender + "." + port.name : port.name, "",
                            signal.port, std::string(payloads.substr(0, signal.size))});
      try {
        port.kind->append_json(sent.payload, Unit(), sent.value);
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
      if (answer.results().aggregates_size() != setup.aggregates_size())
        throw Error("its Results do not match its Setup");
      for (int index = 0; index < setup.aggregates_size(); ++index) {
        add_results(answer.results().aggregates(index),
                    names_aggregates() ? " for " + quote(setup.aggregates(index).name()) : "", record);
      }
    } catch (const Error& error) {
      throw malformed(error);
    }
  }

  HostUnderTest& host;
  const Fixture& fixture;
  const TrialOptions& trial_options;
  const v1::Setup& setup;
  const std::vector<TestInput>& inputs;
  std::optional<Period> step;
  Wiring wiring;
  Router router;
  TrialResult record;
  Tag horizon;  // Of the last window.
  Tag last;
  Tag next;
  Tag quiet_until;
  std::size_t given = 0;  // Of the inputs.
  std::size_t served_inputs = 0;
  std::size_t bytes_sent = 0;
  int windows = 0;
  MachineClock::time_point started = MachineClock::now();
};

}  // namespace

Tag rounded(Tag tag, const Period& step) { return std::max(tag, Tag(step.at(step.first_from(tag.time())))); }

TrialResult run_trial(HostUnderTest& host, const Fixture& fixture, const TrialOptions& trial_options) {
  return Trial(host, fixture, trial_options).run();
}

}  // namespace aggsim::coordinator::conform
