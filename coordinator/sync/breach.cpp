#include "coordinator/sync/breach.hpp"

#include <fmt/format.h>

namespace aggsim::coordinator {

void check_report(HostId host, const Grant& grant, const Report& report, const Router& router, Unit unit) {
  const auto show = [&](Tag tag) {
    return fmt::format("{} (microstep {})", unit.show(tag.time()), tag.microstep());
  };
  Tag limit =
      std::min(std::max(grant.horizon, grant.open_horizon), Tag::end_of(Time::from_ns(max_nanoseconds)));
  Tag reached = grant.from;
  for (const Signal& signal : report.outputs.list) {
    const Wiring::Output* output = router.output(host, signal.port);
    if (output == nullptr) {
      throw Breach(fmt::format("reported a signal on output {}, which Connect did not ask for", signal.port));
    }
    if (signal.tag < reached) {
      throw Breach(fmt::format("sent a signal in the past: at {}, when it had reached {}", show(signal.tag),
                               show(reached)),
                   output->sender);
    }
    // A group's promise does not cover the signals that stay inside it.
    if (signal.tag < grant.quiet_until && (!output->routes.empty() || output->stop_delay)) {
      throw Breach(fmt::format("broke its promise to be quiet until {}: it sent a signal at {}",
                               show(grant.quiet_until), show(signal.tag)),
                   output->sender);
    }
    if (signal.tag >= limit) {
      throw Breach(fmt::format("sent a signal at {}, which is not before its horizon, {}", show(signal.tag),
                               show(limit)),
                   output->sender);
    }
    reached = signal.tag;
    if (!output->routes.empty())
      limit = std::min(limit, std::max(grant.horizon, signal.tag.next_microstep()));
    if (output->stop_delay) limit = std::min(limit, Tag::end_of(signal.tag.time() + *output->stop_delay));
  }
  if (report.last && *report.last >= limit) {
    throw Breach(
        fmt::format("served {}, which is not before its horizon, {}", show(*report.last), show(limit)));
  }
  reached = std::max(reached, report.last.value_or(Tag()));
  if (report.next <= reached) {
    throw Breach(fmt::format("makes no progress: it gives {} as its next tag, but was to serve {}",
                             show(report.next), show(reached)));
  }
}

}  // namespace aggsim::coordinator
