#include "coordinator/recovery/recoverable_host.hpp"

#include <aggsim/error.hpp>

namespace aggsim::coordinator {

void RecoverableHost::add_request(v1::Envelope& request) {
  if (!request.has_advance()) return requests.push_back(request);
  spare.mutable_advance()->Swap(request.mutable_advance());
  requests.push_back(std::move(spare));
}

void RecoverableHost::drop_request() {
  if (requests.front().has_advance()) spare = std::move(requests.front());
  requests.pop_front();
}

v1::Envelope* RecoverableHost::next_message() {
  if (awaits_reply) return nullptr;
  if (replay && replay->next_request(message)) {
    awaits_reply = !message.has_connect();
    return &message;
  }
  replay.reset();
  message.Clear();
  if (requests.empty()) return nullptr;
  v1::Envelope& request = requests.front();
  if (request.has_connect()) {
    message = request;
    journal.add_connect(*request.mutable_connect());
    drop_request();
    return &message;
  }
  if (request.has_advance()) locator.prepare(*request.mutable_advance(), journal.next());
  awaits_reply = true;
  return &request;
}

bool RecoverableHost::take_reply(const v1::Envelope& reply) {
  const bool was_awaited = std::exchange(awaits_reply, false);
  if (replay && was_awaited) {
    replay->check(reply);
    return false;
  }
  // The run refuses a reply that is out of turn, or malformed.
  if (!was_awaited || reply.has_failure()) return true;
  v1::Envelope& request = requests.front();
  if (request.has_setup()) journal.add_setup(*request.mutable_setup(), reply.ready());
  if (request.has_snapshot()) journal.add_snapshot(request.snapshot());
  finished = request.has_finish();
  try {
    if (request.has_advance() && reply.has_report()) {
      journal.add_window(*request.mutable_advance(), reply.report());
      locator.note_report(journal.next());
    }
  } catch (const Error&) {
    return true;
  }
  drop_request();
  return true;
}

RecoverableHost::Death RecoverableHost::note_death(bool from_outside, bool last_try) {
  if (!std::exchange(awaits_reply, false) || replay) return {};
  locator.note_death(requests.front().body_case(), from_outside, last_try);
  return {locator.place(), locator.is_repeated()};
}

bool RecoverableHost::start_replay() {
  if (!journal.flush()) return false;
  replay.emplace(journal);
  return true;
}

Signals RecoverableHost::last_input(Tag tag) {
  journal.flush();
  return journal.last_input(tag, requests.front().advance().inputs());
}

}  // namespace aggsim::coordinator
