#include "coordinator/hosts/restart_policy.hpp"

#include <fmt/format.h>

#include "coordinator/common/text_format.hpp"
#include "coordinator/recovery/recoverable_host.hpp"

namespace aggsim::coordinator {
namespace {

// Each host keeps one block in memory.
constexpr std::size_t largest_block = 64 << 10;
constexpr std::size_t all_blocks = 16 << 20;

std::string describe_repeat(v1::Envelope::BodyCase request) {
  const char* place = request == v1::Envelope::kAdvance ? "at that same tag"
                      : request == v1::Envelope::kSetup ? "while it was set up"
                                                        : "while giving its results";
  return fmt::format("it died again {} after a restart, so another would not help", place);
}

}  // namespace

RestartPolicy::RestartPolicy(const LaunchOptions& launch, const std::string& folder) : options(launch) {
  if (options.restarts > 0) journal = std::make_unique<JournalFile>(folder, options.journal_mib);
}

RestartPolicy::~RestartPolicy() = default;

void RestartPolicy::begin_run(const std::vector<std::unique_ptr<Host>>& hosts) {
  if (!journal) return;
  journal->clear();
  has_refused = false;
  for (const auto& host : hosts) {
    if (host->embedded) continue;
    host->recovery =
        std::make_shared<RecoverableHost>(*journal, std::min(largest_block, all_blocks / hosts.size()));
  }
}

void RestartPolicy::check_journal() {
  if (!journal->is_abandoned() || !report.warning.empty()) return;
  report.warning = journal->why_abandoned() + ", so from then on no host could be restarted";
  options.context.say("aggsim: " + journal->why_abandoned() + "; the run goes on unprotected");
}

// A link may take a while to come back, so the tries to reach a machine count as one restart for a time.
bool RestartPolicy::may_try_again(Host& host, const HostFault& fault) const {
  if (fault.loss != Loss::cut_off || !host.remote || !host.peer.empty()) return false;
  const auto now = MachineClock::now();
  if (!host.unreachable_since) host.unreachable_since = now;
  return seconds_between(*host.unreachable_since, now) < options.connect_seconds;
}

bool RestartPolicy::allows(Host& host, HostFault& fault) {
  // A program that has never connected will not do so the next time, unless it was killed.
  const bool is_lost = host.hello ? fault.loss != Loss::none : fault.loss == Loss::killed;
  has_refused = has_refused || !host.recovery || !is_lost;
  if (has_refused) return false;
  if (may_try_again(host, fault)) return true;
  host.unreachable_since.reset();

  const auto [place, is_repeated] =
      host.recovery->note_death(fault.loss != Loss::crashed, report.restarts + 1 == options.restarts);
  if (is_repeated) {
    fault.why_final = describe_repeat(place->request);
  } else if (report.restarts == options.restarts) {
    fault.why_final =
        fmt::format("the run has used its {} (--restarts)", count_of(report.restarts, "restart"));
  } else if (!host.recovery->start_replay()) {
    fault.why_final = "it cannot be restarted, since " + journal->why_abandoned();
  } else {
    const std::string where = host.machine.empty() ? "" : " on " + quote(host.machine);
    options.context.say(fmt::format("aggsim: {}{} {}; restart {} of at most {}", quote(host.spec.name), where,
                                    fault.what(), ++report.restarts, options.restarts));
    return true;
  }
  has_refused = true;
  if (place && place->tag) {
    fault.tag = place->tag;
    fault.last_input = host.recovery->last_input(*place->tag);
  }
  return false;
}

}  // namespace aggsim::coordinator
