// Windows end where the wall clock puts them, so those of the capture are not repeated. What is fixed is the
// inputs, and what was sent up to each tag that the captured host is known to have served.
#include "coordinator/capture/playback.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "coordinator/capture/comparison.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/sync/protocol_violation.hpp"
#include "proto/core/microstep_limit.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::capture {
namespace {

constexpr std::size_t merged_bytes = 128 << 10;  // Windows of the capture are merged until they hold so much.
constexpr std::size_t window_bytes = 512 << 10;
constexpr double window_seconds = 1;
// The window in which a process died is given a tag at a time, to find the one at which it does. This bounds
// the time that takes to a few seconds.
constexpr std::uint64_t most_single_tags = 50'000;

// The host has sent a Failure, or found a mistake. The text follows the aggregate's name.
struct HostFailed : Error {
  using Error::Error;
};

void require(const v1::Hello& hello, int capability) {
  if (std::ranges::count(hello.capabilities(), capability) > 0) return;
  throw HostFailed(fmt::format("cannot be replayed by this command, which does not offer {}",
                               v1::Capability_Name(static_cast<v1::Capability>(capability))));
}

// As in a model, a command that serves one type need not be told which.
void choose_type(const v1::Hello& hello, v1::Setup::Aggregate& aggregate) {
  if (hello.types_size() == 1) aggregate.set_type(hello.types(0).name());
  std::vector<std::string> names;
  for (const v1::Hello::Type& type : hello.types()) names.push_back(type.name());
  if (std::ranges::count(names, aggregate.type()) > 0) return;
  throw HostFailed(fmt::format("cannot be replayed by this command, which has no type {}{}",
                               quote(aggregate.type()), suggest(aggregate.type(), names)));
}

Wiring wiring_of(const v1::Connect& connect) {
  Wiring wiring{.hosts = 1};
  for (const v1::Connect::Output& entry : connect.outputs()) {
    Wiring::Output& output = wiring.outputs.emplace_back(Wiring::Output{0, entry.port(), 0});
    output.routes.resize(entry.leaves() ? 1 : 0);
    if (entry.has_stop_delay()) output.stop_delay = wire::read(entry.stop_delay()).since_start();
  }
  return wiring;
}

// Its first line and its last, which of a traceback has the cause.
std::string abridged(std::string text) {
  if (const std::size_t first = text.find('\n'); first != std::string::npos)
    text.replace(first, text.rfind('\n') + 1 - first, " ... ");
  return text;
}

class Playback {
 public:
  Playback(const Capture& replayed, LoneHost& lone_host, bool by_single_tags)
      : capture(replayed), host(lone_host), windows(replayed), single_tags(by_single_tags ? UINT64_MAX : 0) {}

  Verdict run(v1::Setup setup, const v1::Hello& hello) {
    try {
      set_up(std::move(setup), hello);
      if (capture.connect) {
        connect(hello);
        play_answered_windows();
        if (capture.has_unanswered_window) play_unanswered_window();
        if (capture.finish) finish();
      }
      return {true, name() + describe_agreement()};
    } catch (const Refused&) {
      throw;
    } catch (const Difference& difference) {
      return {false, name() + difference.what()};
    } catch (const HostFailed& failure) {
      return failed(failure.what());
    } catch (const HostLost& lost) {
      return failed(lost.what() + describe_place());
    } catch (const ProtocolViolation& violation) {
      return failed(violation.what());
    } catch (const Error& error) {
      return failed(fmt::format("sent a malformed message ({})", error.what()));
    }
  }

 private:
  enum class Stage { setting_up, running, finishing };

  std::string name() const { return quote(capture.header.aggregate()) + " "; }
  std::string show(Tag tag) const { return show_tag(tag, capture.clock.unit); }

  v1::Envelope& ask(v1::Envelope& question, v1::Envelope::BodyCase wanted) {
    v1::Envelope& answer = host.ask(question, wanted);
    if (answer.has_failure()) take_failure(*answer.mutable_failure());
    return answer;
  }

  void set_up(v1::Setup setup, const v1::Hello& hello) {
    for (const int capability : setup.required()) require(hello, capability);
    for (v1::Setup::Aggregate& aggregate : *setup.mutable_aggregates()) choose_type(hello, aggregate);
    v1::Envelope question;
    *question.mutable_setup() = std::move(setup);
    const v1::Ready& ready = ask(question, v1::Envelope::kReady).ready();
    std::string mistakes;
    for (const v1::Ready::Aggregate& aggregate : ready.aggregates()) {
      for (const v1::Ready::Mistake& mistake : aggregate.mistakes()) mistakes += "\n  " + mistake.what();
    }
    if (!mistakes.empty()) throw HostFailed("cannot be set up as it was:" + mistakes);
    ports.emplace(question.setup(), ready);
  }

  void connect(const v1::Hello& hello) {
    try {
      mapping.emplace(*capture.ports, *ports, *capture.connect);
    } catch (const Error& missing) {
      throw Difference(missing.what());
    }
    wiring = wiring_of(mapping->connect());
    if (!capture.connect->inner_links().empty()) require(hello, v1::GROUPS);
    has_stop_link =
        std::ranges::any_of(wiring.outputs, [](const auto& output) { return output.stop_delay.has_value(); });
    if (has_stop_link) require(hello, v1::STOP_LINKS);
    router.emplace(wiring, TraceSink());
    comparison.emplace(capture, *ports, *mapping);
    v1::Envelope message;
    *message.mutable_connect() = mapping->connect();
    host.tell(message);
    stage = Stage::running;
  }

  // Many small windows of the capture make one of the replay.
  void play_answered_windows() {
    Advance given;
    Report sent;
    std::size_t bytes = 0;
    for (std::uint64_t left = capture.answered_windows; left > 0; --left) {
      windows.read(given);
      windows.read(sent);
      bytes += given.inputs.bytes() + sent.outputs.bytes();
      inputs.add(given.inputs);
      comparison->expect(sent.outputs);
      known_until = std::max(known_until, sent.last->next_microstep());
      if (bytes < merged_bytes && left > 1) continue;
      play_known_part();
      bytes = 0;
    }
  }

  void play_known_part() {
    while (pending() < std::min(known_until, stopped_at)) give_window(known_until);
    Signals none;
    comparison->compare(none, known_until);
  }

  // The captured host failed in it, or was busy with it when the run ended. So the replay goes as far as that
  // host can have gone, and compares only what its Failure tells.
  void play_unanswered_window() {
    Advance given;
    windows.read(given);
    inputs.add(given.inputs);
    Tag open = std::max(given.horizon, given.open_horizon);
    if (capture.failure && capture.failure->has_tag()) {
      open = std::min(open, Tag::end_of(wire::read(capture.failure->tag()).time()));
      if (capture.failure->has_progress()) expect_progress(capture.failure->progress(), open);
    } else {
      single_tags = std::max(single_tags, most_single_tags);
    }
    is_in_unanswered_window = true;
    bytes_sent = 0;
    has_sent_out = false;
    const Tag horizon = std::min(given.horizon, open);
    while (pending() < std::min(has_sent_out ? horizon : open, stopped_at) && bytes_sent < given.budget_bytes)
      give_window(std::max(horizon, pending().next_microstep()), has_sent_out ? Tag() : open);
  }

  void expect_progress(v1::Report message, Tag latest) {
    Report progress;
    wire::read(message, progress);
    comparison->expect(progress.outputs);
    known_until = std::max(known_until, std::min(progress.next, latest));
  }

  void finish() {
    const Time end = wire::read(capture.finish->end());
    const bool is_complete = capture.ending && capture.ending->complete();
    if (is_complete) known_until = std::max(known_until, Tag::end_of(end));
    play_known_part();
    if (is_complete && capture.finish->idle() && !capture.clock.until && !next.is_never())
      throw Difference(
          fmt::format("still has something to do at {}, when the captured run had fallen idle", show(next)));
    stage = Stage::finishing;
    v1::Envelope question;
    *question.mutable_finish() = *capture.finish;
    equal_statistics = compare_statistics(capture, ask(question, v1::Envelope::kResults).results());
  }

  Tag pending() const { return std::min(next, inputs.first_tag()); }

  void fill_window(Tag horizon, Tag open_horizon) {
    const Tag from = pending();
    if (single_tags > 0) {
      --single_tags;
      horizon = open_horizon = from.next_microstep();
    }
    window.inputs.clear();
    for (Tag previous; inputs.first_tag() < horizon; inputs.pop()) {
      const Signal& signal = inputs.first();
      if (window.inputs.bytes() >= window_bytes && signal.tag > previous) break;
      previous = signal.tag;
      window.inputs.add(signal.tag, mapping->input(signal.port), signal.sender, inputs.first_payload());
      last_input = signal;
    }
    if (!window.inputs.list.empty())
      last_payload = window.inputs.payloads.substr(window.inputs.payloads.size() - last_input->size);
    const Tag bound = std::min(inputs.first_tag(), stopped_at);
    window.horizon = std::min(horizon, bound);
    window.open_horizon = std::min(open_horizon, bound);
    grant = {from, window.horizon, window.open_horizon, grant.quiet_until, next};
  }

  void give_window(Tag horizon, Tag open_horizon = {}) {
    fill_window(horizon, open_horizon);
    v1::Envelope question;
    wire::write(window, *question.mutable_advance());
    wire::read(*ask(question, v1::Envelope::kReport).mutable_report(), report);
    check_report(0, grant, report, *router, capture.clock.unit);
    last = *report.last;
    next = report.next;
    grant.quiet_until = std::max(grant.quiet_until, report.quiet_until);
    bytes_sent += report.outputs.bytes();
    if (has_stop_link || is_in_unanswered_window) note_limits();
    comparison->compare(report.outputs, std::min(pending(), known_until));
    if (const std::uint32_t most = capture.clock.max_microsteps; last.microstep_in_band() > most) {
      throw HostFailed(fmt::format("failed at {}: {}", show(last),
                                   describe_microstep_limit(most, {capture.header.aggregate()})));
    }
  }

  // A signal that leaves or stops the run lowers how far the host may go.
  void note_limits() {
    for (const Signal& signal : report.outputs.list) {
      const Wiring::Output& output = *router->output(0, signal.port);
      has_sent_out = has_sent_out || !output.routes.empty();
      if (output.stop_delay)
        stopped_at = std::min(stopped_at, Tag::end_of(signal.tag.time() + *output.stop_delay));
    }
  }

  // A difference before the failure comes first.
  [[noreturn]] void take_failure(v1::Failure& failure) {
    if (stage == Stage::running && failure.has_progress()) {
      wire::read(*failure.mutable_progress(), report);
      check_signals(0, grant, report.outputs, *router, capture.clock.unit);
      comparison->compare(report.outputs, std::min({report.next, known_until, window.horizon}));
    }
    failure_tag = failure.has_tag() ? std::optional(wire::read(failure.tag())) : std::nullopt;
    const bool is_another = !failure.aggregate().empty() && failure.aggregate() != capture.header.aggregate();
    throw HostFailed(fmt::format("failed{}{}: {}", is_another ? " with " + quote(failure.aggregate()) : "",
                                 failure_tag ? " at " + show(*failure_tag) : "", failure.what()));
  }

  // Of a process that has died.
  std::string describe_place() const {
    if (stage == Stage::setting_up) return " while it was set up";
    if (stage == Stage::finishing) return " while it gave its results";
    if (std::max(window.horizon, window.open_horizon) > grant.from.next_microstep())
      return fmt::format(" at {} or later; --single-step finds the tag", show(grant.from));
    if (!last_input) return fmt::format(" at {}, before any input", show(grant.from));
    const std::vector<PortTable::Port>& all = capture.ports->inputs;
    const std::uint32_t number = last_input->port;
    const PortTable::Port& port =
        all[number < all.size() ? number
                                : capture.connect->split_inputs(static_cast<int>(number - all.size()))];
    return fmt::format(" at {}. Its last input was:\n  {}", show(grant.from),
                       printable(show_signal(last_input->tag, port, last_payload, capture.clock.unit, "to")));
  }

  // How the place of the replay's failure compares with the captured run.
  const char* compare_failures() const {
    const char* same = "The captured run failed here too.";
    const char* other = "The captured run did not fail here.";
    if (!capture.failed_here()) return other;
    if (stage == Stage::setting_up) return capture.connect ? other : same;
    if (stage == Stage::finishing) return capture.finish && !capture.results ? same : other;
    if (failure_tag && capture.failure && capture.failure->has_tag())
      return failure_tag == wire::read(capture.failure->tag()) ? same : other;
    return is_in_unanswered_window ? "The captured run failed in this window too." : other;
  }

  Verdict failed(const std::string& how) const {
    std::string text = name() + how + "\n" + compare_failures();
    if (comparison && comparison->equal_signals() > 0)
      text += fmt::format(" Before that, {} the same.",
                          count_of(comparison->equal_signals(), "signal was", "signals were"));
    return {false, text};
  }

  std::string describe_agreement() const {
    std::string reach =
        comparison ? describe_comparison() : "is set up, which is as far as the capture goes.";
    if (!capture.ending) return reach + "\nThe capture is cut short there.";
    if (capture.ending->complete()) return reach;
    if (!capture.failed_here())
      return reach + "\nThe captured run was interrupted there, or failed elsewhere.";
    return reach + "\nIt no longer fails as the captured run did:\n  " +
           printable(abridged(capture.ending->own_failure()));
  }

  std::string describe_comparison() const {
    const Unit unit = capture.clock.unit;
    const std::uint64_t signals = comparison->equal_signals();
    const bool is_whole = capture.finish && capture.ending && capture.ending->complete();
    const Time known = is_whole ? wire::read(capture.finish->end()) : known_until.time();
    std::string text =
        fmt::format("agrees with the capture up to {}: {}", unit.show(known), count_of(signals, "signal"));
    if (capture.results) text += " and " + count_of(equal_statistics, "statistic");
    text += signals == 1 && !capture.results ? " is the same." : " are the same.";
    if (last.time() > known)
      text +=
          fmt::format(" It ran on to {}, for which the capture has only the inputs.", unit.show(last.time()));
    return text;
  }

  const Capture& capture;
  LoneHost& host;
  WindowReader windows;
  std::uint64_t single_tags;  // How many more windows hold one tag.
  Stage stage = Stage::setting_up;
  bool is_in_unanswered_window = false;

  std::optional<PortTable> ports;
  std::optional<PortMapping> mapping;
  Wiring wiring;
  bool has_stop_link = false;
  std::optional<Router> router;
  std::optional<SignalComparison> comparison;
  std::size_t equal_statistics = 0;

  SignalQueue inputs;
  Tag known_until;  // The capture has been read up to here, and says all that was sent before.
  Tag last;         // These two as the host has reported them.
  Tag next;
  Tag stopped_at = Tag::never();  // By its own stop link.
  std::size_t bytes_sent = 0;
  bool has_sent_out = false;  // On an output that leaves.

  Advance window{.budget_bytes = window_bytes, .budget_seconds = window_seconds};
  Grant grant;
  Report report;
  std::optional<Signal> last_input;
  std::string last_payload;
  std::optional<Tag> failure_tag;
};

}  // namespace

Verdict play_back(const Capture& capture, v1::Setup setup, const v1::Hello& hello, LoneHost& host,
                  bool single_tags) {
  return Playback(capture, host, single_tags).run(std::move(setup), hello);
}

}  // namespace aggsim::coordinator::capture
