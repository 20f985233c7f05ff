#include "coordinator/capture/capture.hpp"

#include <algorithm>

#include "coordinator/simulation/collect_results.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::capture {
namespace {

template <class Step>
void or_damaged(const EntryReader& entries, const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    entries.damaged(error.what());
  }
}

void check_port(bool exists) {
  if (!exists) throw Error("it names a port that does not exist, or has no link");
}

void check_order_and_ports(const Signals& signals, const std::vector<bool>& ports, Tag& latest) {
  for (const Signal& signal : signals.list) {
    check_port(signal.port < ports.size() && ports[signal.port]);
    if (signal.tag < std::exchange(latest, signal.tag)) throw Error("its signals are out of order");
  }
}

// Fills in a Capture from its messages, and throws Error for any that no run writes.
class MessageChecker {
 public:
  explicit MessageChecker(Capture& target) : capture(target) {}

  void take(v1::Envelope& message) {
    using Body = v1::Envelope;
    const Body::BodyCase kind = message.body_case();
    if (!may_come(kind)) throw Error(wire::name_of(message) + " is out of turn");
    if (kind == Body::kFailure) return take_failure(*message.mutable_failure());
    if (!wrong_answer.empty()) throw Error(wrong_answer);
    previous = kind;
    if (kind == Body::kSetup) return take_setup(message.setup());
    if (kind == Body::kConnect) return take_connect(message.connect());
    if (kind == Body::kAdvance) return take_advance(*message.mutable_advance());
    if (kind == Body::kFinish) {
      wire::read(capture.finish.emplace(message.finish()).end());
      return;
    }
    // The run may have failed over a wrong answer, which is then the last.
    try {
      take_answer(message);
    } catch (const Error& error) {
      wrong_answer = error.what();
    }
  }

  void skip(std::uint64_t windows) {
    if (!may_come(v1::Envelope::kAdvance) || !wrong_answer.empty()) throw Error("a window is out of turn");
    previous = v1::Envelope::kReport;
    capture.answered_windows += windows;
  }

  // An answer over which the run may have failed is nothing to compare with.
  void finish() {
    if (wrong_answer.empty() && (!capture.failed_here() || capture.failure)) return;
    if (previous == v1::Envelope::kResults) capture.results.reset();
    if (previous != v1::Envelope::kReport) return;
    --capture.answered_windows;
    capture.has_unanswered_window = true;
  }

 private:
  bool may_come(v1::Envelope::BodyCase kind) const {
    using Body = v1::Envelope;
    if (capture.failure) return false;
    switch (kind) {
      case Body::kSetup:
        return previous == Body::BODY_NOT_SET;
      case Body::kReady:
        return previous == Body::kSetup;
      case Body::kConnect:
        return previous == Body::kReady;
      case Body::kAdvance:
      case Body::kFinish:
        return previous == Body::kConnect || previous == Body::kReport;
      case Body::kReport:
        return previous == Body::kAdvance;
      case Body::kResults:
        return previous == Body::kFinish;
      default:
        return kind == Body::kFailure;
    }
  }

  void take_setup(const v1::Setup& setup) {
    if (setup.aggregates().empty()) throw Error("its Setup has no aggregate");
    capture.setup = setup;
    capture.clock = wire::read(setup.clock());
  }

  void take_connect(const v1::Connect& connect) {
    decoder = {capture.ports.emplace(capture.setup, capture.ready), connect};
    capture.connect = connect;
  }

  void take_advance(v1::Advance& message) {
    decoder.decode(message, window);
    capture.has_unanswered_window = true;
  }

  void take_answer(v1::Envelope& message) {
    if (message.has_ready()) {
      capture.ready = message.ready();
    } else if (message.has_report()) {
      ++capture.answered_windows;
      capture.has_unanswered_window = false;
      decoder.decode(*message.mutable_report(), report);
    } else {
      if (message.results().aggregates_size() != capture.setup.aggregates_size())
        throw Error("its Results do not match its Setup");
      for (const auto& aggregate : message.results().aggregates()) read_aggregate_result(aggregate);
      capture.results = message.results();
    }
  }

  void take_failure(v1::Failure& failure) {
    capture.failure = failure;
    try {
      wire::read(failure.tag());
      failure.mutable_progress()->mutable_last();  // It need not have one.
      decoder.decode(*failure.mutable_progress(), report);
    } catch (const Error&) {
      capture.failure->clear_tag();
      capture.failure->clear_progress();
    }
  }

  Capture& capture;
  v1::Envelope::BodyCase previous = v1::Envelope::BODY_NOT_SET;
  std::string wrong_answer;
  WindowDecoder decoder;
  Advance window;
  Report report;
};

}  // namespace

WindowDecoder::WindowDecoder(const PortTable& ports, const v1::Connect& connect)
    : linked_inputs(ports.inputs.size() + connect.split_inputs_size()),
      reported_outputs(ports.outputs.size()) {
  for (const v1::Connect::Output& output : connect.outputs()) {
    check_port(output.port() < ports.outputs.size());
    reported_outputs[output.port()] = true;
    wire::read(output.stop_delay());
  }
  for (const v1::Connect::Link& link : connect.inner_links())
    check_port(link.output() < ports.outputs.size() && link.input() < linked_inputs.size());
  for (const std::uint32_t input : connect.split_inputs()) check_port(input < ports.inputs.size());
  for (const std::uint32_t input : connect.linked_inputs()) {
    check_port(input < linked_inputs.size());
    linked_inputs[input] = true;
  }
}

void WindowDecoder::decode(v1::Advance& message, Advance& window) {
  wire::read(message, window);
  check_order_and_ports(window.inputs, linked_inputs, last_input);
}

void WindowDecoder::decode(v1::Report& message, Report& report) {
  wire::read(message, report);
  check_order_and_ports(report.outputs, reported_outputs, last_output);
  if (!report.last) throw Error("a Report has no last tag");
}

Capture::Capture(const std::string& file_path, const EngineContext& context)
    : path(file_path), start(file_path) {
  EntryReader entries = start.again();
  MessageChecker checker(*this);
  v1::Envelope message;
  for (bool is_first = true;; is_first = false) {
    context.throw_if_interrupted();
    if (const std::uint64_t windows = entries.skip_windows()) {
      or_damaged(entries, [&] { checker.skip(windows); });
      continue;
    }
    const std::optional<EntryKind> kind = entries.next();
    if (!kind) break;
    if (is_first != (kind == EntryKind::header) || ending) entries.damaged("its entries are out of order");
    if (kind == EntryKind::header) {
      entries.parse(header);
    } else if (kind == EntryKind::ending) {
      entries.parse(ending.emplace());
    } else if (kind == EntryKind::message) {
      entries.parse(message);
      or_damaged(entries, [&] { checker.take(message); });
    } else {
      entries.damaged("an entry is of no known kind");
    }
  }
  if (ending && entries.has_remainder()) entries.damaged("something follows its end");
  if (setup.aggregates().empty()) {
    throw Refused(quote(path) +
                  (ending ? " has nothing to replay, since its run ended before the aggregate was set up"
                          : " is cut short, and has nothing to replay; make the capture again"));
  }
  checker.finish();
}

WindowReader::WindowReader(const Capture& capture) : entries(capture.start.again()) {
  if (capture.connect) decoder = {*capture.ports, *capture.connect};
}

void WindowReader::skip_to(v1::Envelope::BodyCase kind) {
  while (const std::optional<EntryKind> entry = entries.next()) {
    if (entry != EntryKind::message) continue;
    entries.parse(message);
    if (message.body_case() == kind) return;
  }
  entries.damaged("it has fewer windows than it says");
}

void WindowReader::read(Advance& window) {
  skip_to(v1::Envelope::kAdvance);
  or_damaged(entries, [&] { decoder.decode(*message.mutable_advance(), window); });
}

void WindowReader::read(Report& report) {
  skip_to(v1::Envelope::kReport);
  or_damaged(entries, [&] { decoder.decode(*message.mutable_report(), report); });
}

}  // namespace aggsim::coordinator::capture
