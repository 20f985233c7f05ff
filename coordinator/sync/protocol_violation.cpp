#include "coordinator/sync/protocol_violation.hpp"

#include <fmt/format.h>

namespace aggsim::coordinator {
namespace {

using Rule = ProtocolViolation::Rule;

void check_progress(const Grant& grant, const Report& report, Unit unit) {
  const auto show = [&](Tag tag) { return show_tag(tag, unit); };
  const Tag last = *report.last;
  if (!report.outputs.list.empty() && last < report.outputs.list.back().tag) {
    throw ProtocolViolation(Rule::next,
                            fmt::format("gives {} as the last tag that it served, but sent a signal at {}",
                                        show(last), show(report.outputs.list.back().tag)));
  }
  if (const Tag reached = std::max(grant.from, last); report.next <= reached) {
    throw ProtocolViolation(Rule::next,
                            fmt::format("makes no progress: it gives {} as its next tag, but was to serve {}",
                                        show(report.next), show(reached)));
  }
  // An input, unlike a tag of the host's own, may be put off to a later step.
  if (grant.from == grant.next && grant.next < grant.horizon && last < grant.next) {
    throw ProtocolViolation(
        Rule::next, fmt::format("makes no progress: it gave {} as its next tag, and has not served it",
                                show(grant.next)));
  }
}

}  // namespace

std::string show_tag(Tag tag, Unit unit) {
  if (tag.is_never()) return "the end of time";
  return fmt::format("{} (microstep {})", unit.show(tag.time()), tag.microstep());
}

Tag check_signals(HostId host, const Grant& grant, const Signals& signals, const Router& router, Unit unit) {
  const auto show = [&](Tag tag) { return show_tag(tag, unit); };
  Tag limit =
      std::min(std::max(grant.horizon, grant.open_horizon), Tag::end_of(Time::from_ns(max_nanoseconds)));
  Tag reached = grant.from;
  for (const Signal& signal : signals.list) {
    const Wiring::Output* output = router.output(host, signal.port);
    if (output == nullptr) {
      throw ProtocolViolation(
          Rule::links,
          fmt::format("reported a signal on output {}, which Connect did not ask for", signal.port));
    }
    if (signal.tag < reached) {
      throw ProtocolViolation(Rule::past,
                              fmt::format("sent a signal in the past: at {}, when it had reached {}",
                                          show(signal.tag), show(reached)),
                              output->sender);
    }
    // A group's promise does not cover the signals that stay inside it.
    if (signal.tag < grant.quiet_until && (!output->routes.empty() || output->stop_delay)) {
      throw ProtocolViolation(Rule::promise,
                              fmt::format("broke its promise to be quiet until {}: it sent a signal at {}",
                                          show(grant.quiet_until), show(signal.tag)),
                              output->sender);
    }
    if (signal.tag >= limit) {
      throw ProtocolViolation(Rule::horizon,
                              fmt::format("sent a signal at {}, which is not before its horizon, {}",
                                          show(signal.tag), show(limit)),
                              output->sender);
    }
    reached = signal.tag;
    if (limit > grant.horizon && !output->routes.empty())
      limit = std::min(limit, std::max(grant.horizon, signal.tag.next_microstep()));
    if (output->stop_delay) limit = std::min(limit, Tag::end_of(signal.tag.time() + *output->stop_delay));
  }
  return limit;
}

void check_report(HostId host, const Grant& grant, const Report& report, const Router& router, Unit unit) {
  const Tag limit = check_signals(host, grant, report.outputs, router, unit);
  if (!report.last)
    throw ProtocolViolation(Rule::next, "does not say in its Report which tag it served last");
  if (*report.last >= limit) {
    throw ProtocolViolation(Rule::horizon, fmt::format("served {}, which is not before its horizon, {}",
                                                       show_tag(*report.last, unit), show_tag(limit, unit)));
  }
  check_progress(grant, report, unit);
}

}  // namespace aggsim::coordinator
