#include "coordinator/hosts/replies.hpp"

#include "coordinator/common/context.hpp"
#include "coordinator/common/progress.hpp"

namespace aggsim::coordinator {

void Replies::give_up_on(HostId host) {
  host_set.retire(host);
  awaited.erase(host);
  if (!deadline) deadline = MachineClock::now() + std::chrono::seconds(5);
}

bool Replies::collect(const std::function<void(HostId, v1::Envelope&)>& take,
                      std::chrono::milliseconds grace) {
  const auto start = MachineClock::now();
  auto last_before_stop = start;
  Progress progress(host_set.context());
  v1::Envelope envelope;
  while (!awaited.empty()) {
    const auto now = MachineClock::now();
    if (deadline && now >= *deadline) return false;
    if (!host_set.context().interrupted()) {
      last_before_stop = now;
    } else if (now - last_before_stop >= grace) {
      return false;
    }
    if (progress.due(now))
      progress.waiting("waiting for " + quote(host_set.spec(*awaited.begin()).name) + " " + activity, start);
    const std::optional<HostId> sender = host_set.receive(envelope);
    // After an interrupt or a fault, a window that was given up on may still end.
    if (!sender || ((host_set.context().interrupted() || deadline) && envelope.has_report() &&
                    !awaited.contains(*sender)))
      continue;
    if (envelope.body_case() != wanted || awaited.erase(*sender) == 0) {
      host_set.malformed(*sender, wire::name_of(envelope) + " came out of turn");
    }
    try {
      take(*sender, envelope);
    } catch (const Error& error) {
      host_set.malformed(*sender, error.what());
    }
  }
  return true;
}

}  // namespace aggsim::coordinator
