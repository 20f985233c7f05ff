#include "coordinator/run/answers.hpp"

#include "coordinator/run/interrupt.hpp"
#include "coordinator/run/progress.hpp"

namespace aggsim::coordinator {

void Answers::give_up_on(HostId host) {
  fleet.retire(host);
  owing.erase(host);
  if (!deadline) deadline = MachineClock::now() + std::chrono::seconds(5);
}

bool Answers::collect(const std::function<void(HostId, v1::Envelope&)>& take,
                      std::chrono::milliseconds grace) {
  const auto start = MachineClock::now();
  auto last_calm = start;
  Progress progress;
  v1::Envelope envelope;
  while (!owing.empty()) {
    const auto now = MachineClock::now();
    if (deadline && now >= *deadline) return false;
    if (!interrupted()) {
      last_calm = now;
    } else if (now - last_calm >= grace) {
      return false;
    }
    if (progress.due(now))
      progress.waiting("waiting for " + quote(fleet.spec(*owing.begin()).name) + " " + activity, start);
    const std::optional<HostId> sender = fleet.receive(envelope);
    // After an interrupt or a fault, a window that was given up on may still end.
    if (!sender || ((interrupted() || deadline) && envelope.has_report() && !owing.contains(*sender)))
      continue;
    if (envelope.body_case() != wanted || owing.erase(*sender) == 0) {
      fleet.malformed(*sender, wire::name_of(envelope) + " came out of turn");
    }
    try {
      take(*sender, envelope);
    } catch (const Error& error) {
      fleet.malformed(*sender, error.what());
    }
  }
  return true;
}

}  // namespace aggsim::coordinator
