// How a signal gets from an output to the inboxes of this host, and to the report.
#include <fmt/format.h>

#include "aggregates/sdk/kernel/kernel.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim::kernel {
namespace {

// Copies of a signal count towards a stage's quota, or one slice could fill the memory with them.
constexpr std::size_t copies_per_unit_of_work = 256;

// A copy of the payload for an input that uses another payload type or unit.
[[gnu::noinline]] Payload translate(const MessageType& from, Payload payload, const Fanout::Target& target) {
  std::string bytes;
  from.append(payload, bytes);
  if (!target.conversion.changes()) return target.port->type().parse(bytes);
  std::string converted;
  target.conversion.append_converted(bytes, converted);
  return target.port->type().parse(converted);
}

// Destroys a payload that no inbox has taken ownership of.
struct PayloadGuard {
  const MessageType& type;
  Payload payload;
  bool taken = false;

  ~PayloadGuard() {
    if (!taken) type.destroy(payload);
  }
};

Payload parse_input(const Node& node, const InputPort& port, const Signal& signal, std::string_view bytes) {
  try {
    return port.type().parse(bytes);
  } catch (const Error& error) {
    RunError failure("on the input " + quote(port.name().str()) + ", " + error.what(), node.name, signal.tag);
    failure.sender = signal.sender;
    throw std::move(failure);
  }
}

[[noreturn]] void broken_quiet_promise(const Fanout& fanout) {
  const Node& sender = *fanout.sender;
  const std::string port = quote(fanout.port->name().str());
  if (sender.quiet_until.is_never()) throw Error("it sends on " + port + " after its last promised signal");
  throw Error(fmt::format("it sends on {}, but had promised to be quiet until {} (microstep {})", port,
                          sender.settings.clock.unit.show(sender.quiet_until.time()),
                          sender.quiet_until.microstep()));
}

}  // namespace

[[gnu::noinline]] void Kernel::wake(Node& node, Tag arrival) {
  running.node->last_receiver = &node;
  const Tag due = node.steps ? node.steps->round(arrival) : arrival;
  if (due >= node.scheduled_for) return;
  if (node.stage == running.index && due == running.now.next_microstep()) {
    return running.woken.add(node);
  }
  node.scheduled_for = due;
  if (Stage& stage = stages[node.stage]; stage.nodes.size() > 1) stage.queue.lower(node, due);
  if (due < stages.next_of(node.stage)) stages.set_next(node.stage, due);
}

[[gnu::always_inline]] inline void Kernel::deliver(Node& node, Tag arrival, std::uint32_t sender,
                                                   InputPort* port, Payload payload) {
  node.inbox.add(arrival, sender, ++run.deliveries, port, payload);
  if (arrival < node.scheduled_for) wake(node, arrival);
}

void Kernel::lower_limit(Tag tag) {
  window.limit = std::min(window.limit, tag);
  slice.limit_to(std::max(tag, running.now.next_microstep()));
}

inline void Kernel::report_signal(const Fanout& fanout, Payload payload) {
  run.outbox.add(running.now, fanout.number, fanout.port->type(), payload);
  if (fanout.leaves && window.limit > window.horizon) lower_limit(window.horizon);
  if (run.outbox.bytes() >= window.budget_bytes) {
    window.limit = Tag();
    slice.truncate_after(running.now);
  }
  if (fanout.stop_delay) {
    run.end = std::min(run.end, Tag::end_of(running.now.time() + *fanout.stop_delay));
    lower_limit(run.end);
  }
}

// Every call here is a tail call, so that it need save no registers.
[[gnu::always_inline]] inline void Kernel::send(const Fanout& fanout, Payload payload) {
  Node* const to = fanout.only_node;
  if (to == nullptr)
    return fanout.is_only_reported ? send_outside(fanout, payload) : send_in_full(fanout, payload);
  if (fanout.sender->has_promised_quiet && running.now < fanout.sender->quiet_until)
    return send_in_full(fanout, payload);
  const Tag arrival = running.now.next_microstep();
  if (!to->inbox.can_append(arrival)) return send_in_full(fanout, payload);
  to->inbox.append(arrival, fanout.sender->rank, 0, fanout.only_port, payload);
  if (arrival < to->scheduled_for) wake(*to, arrival);
}

[[gnu::noinline]] void Kernel::send_outside(const Fanout& fanout, Payload payload) {
  const PayloadGuard guard{fanout.port->type(), payload};
  if (running.now < fanout.sender->quiet_until) broken_quiet_promise(fanout);
  report_signal(fanout, payload);
}

[[gnu::noinline]] void Kernel::send_in_full(const Fanout& fanout, Payload payload) {
  if (signal_history) signal_history->note_sent(fanout, running.now, payload);
  if (fanout.only_port == nullptr || running.now < fanout.sender->quiet_until)
    return send_to_all(fanout, payload);
  deliver(*fanout.targets.front().node, running.now.next_microstep(), fanout.sender->rank, fanout.only_port,
          payload);
}

void Kernel::send_to_borrower(const Fanout& fanout, Payload payload) {
  const auto found = fanout.borrowers->find(entity_ids::rank_of(payload.whole));
  if (found == fanout.borrowers->end()) return;
  const Fanout::Target& target = fanout.targets[found->second];
  const Tag arrival = running.now.after(target.delay);
  if (arrival >= run.end) return;
  deliver(*target.node, arrival, fanout.sender->rank, target.port,
          target.same_representation ? payload : translate(fanout.port->type(), payload, target));
}

[[gnu::noinline]] void Kernel::send_to_all(const Fanout& fanout, Payload payload) {
  PayloadGuard original{fanout.port->type(), payload};
  if (running.now < fanout.sender->quiet_until) broken_quiet_promise(fanout);
  if (fanout.reported) report_signal(fanout, payload);
  if (fanout.borrowers) return send_to_borrower(fanout, payload);
  if (fanout.in_flight) {
    Entity entity = Carrier<Entity>::unwrap(payload);
    fanout.in_flight->add(running.now.time(), entity);
    Carrier<Entity>::wrap(std::move(entity));  // The payload owns it again.
  }
  run.work += fanout.targets.size() / copies_per_unit_of_work;
  for (const Fanout::Target& target : fanout.targets) {
    const Tag arrival = running.now.after(target.delay);
    if (arrival >= run.end) continue;
    Payload own = payload;
    if (!target.same_representation) {
      own = translate(original.type, payload, target);
    } else if (&target != &fanout.targets.back()) {
      own = original.type.copy(payload);
    } else {
      original.taken = true;
    }
    deliver(*target.node, arrival, fanout.sender->rank, target.port, own);
  }
}

void Kernel::deliver_pending_input() {
  const Signal& signal = run.inputs.first();
  const auto [node, port] = inputs[signal.port];
  running.node = node;
  const Payload payload = parse_input(*node, *port, signal, run.inputs.first_payload());
  if (signal_history) [[unlikely]] {
    signal_history->note_arrival(*node, *port, signal.tag.time(), payload);
  }
  deliver(*node, signal.tag, signal.sender, port, payload);
  run.inputs.pop();
}

}  // namespace aggsim::kernel

void aggsim::OutputPort::emit(Payload payload) { fanout->kernel->send(*fanout, payload); }
