// How a signal gets from an output to the inboxes of this host, and to the report.
#include <fmt/format.h>

#include "aggregates/sdk/kernel/kernel.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim::kernel {
namespace {

// Copies of a signal count towards a stage's quota, or one slice could fill the memory with them.
constexpr std::size_t copies_a_unit_of_work = 256;

// A copy of the payload for an input that holds it in another way, or in another unit.
[[gnu::noinline]] Payload translate(const MessageType& from, Payload payload, const Fanout::Target& target) {
  std::string bytes;
  from.append(payload, bytes);
  if (!target.conversion.changes()) return target.port->type().parse(bytes);
  std::string converted;
  target.conversion.append_converted(bytes, converted);
  return target.port->type().parse(converted);
}

// Destroys a payload that no inbox has taken over.
struct Spare {
  const MessageType& type;
  Payload payload;
  bool taken = false;

  ~Spare() {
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

[[noreturn]] void too_early(const Fanout& fanout) {
  const Node& sender = *fanout.sender;
  const std::string port = quote(fanout.port->name().str());
  if (sender.quiet_until.is_never()) throw Error("it sends on " + port + " after its last promised signal");
  throw Error(fmt::format("it sends on {}, but had promised to be quiet until {} (microstep {})", port,
                          sender.settings.clock.unit.show(sender.quiet_until.time()),
                          sender.quiet_until.microstep()));
}

}  // namespace

void Kernel::wake(Node& node, Tag arrival) {
  const Tag due = node.steps ? node.steps->round(arrival) : arrival;
  if (due >= node.listed_for) return;
  if (node.stage == running_stage && due == now.next_microstep()) {
    if (std::exchange(node.woken_in, round) != round) soon[soon_count++] = &node;
    return;
  }
  node.listed_for = due;
  if (Stage& stage = stages[node.stage]; stage.nodes.size() > 1) stage.agenda.set(node.seat, due);
  if (due < stages.next_of(node.stage)) stages.set_next(node.stage, due);
}

[[gnu::always_inline]] inline void Kernel::deliver(Node& node, Tag arrival, std::uint32_t sender,
                                                   InputPort* port, Payload payload) {
  node.inbox.add(arrival, sender, deliveries++, port, payload);
  if (arrival < node.listed_for) wake(node, arrival);
}

void Kernel::lower_limit(Tag tag) {
  limit = std::min(limit, tag);
  slice_end = std::min(slice_end, std::max(tag, now.next_microstep()));
}

inline void Kernel::report_signal(const Fanout& fanout, Payload payload) {
  outbox.add(now, fanout.number, fanout.port->type(), payload);
  if (fanout.leaves && limit > horizon) lower_limit(horizon);
  if (outbox.bytes() >= budget_bytes) {
    limit = Tag();
    cut_slice();
  }
  if (fanout.stop_delay) {
    end_of_run = std::min(end_of_run, Tag::end_of(now.time() + *fanout.stop_delay));
    lower_limit(end_of_run);
  }
}

void Kernel::send(const Fanout& fanout, Payload payload) {
  if (fanout.only_node == nullptr || now < fanout.sender->quiet_until) return send_to_all(fanout, payload);
  deliver(*fanout.only_node, now.next_microstep(), fanout.sender->rank, fanout.only_port, payload);
}

void Kernel::send_to_borrower(const Fanout& fanout, Payload payload) {
  const auto found = fanout.borrowers->find(entity_ids::rank_of(payload.whole));
  if (found == fanout.borrowers->end()) return;
  const Fanout::Target& target = fanout.targets[found->second];
  const Tag arrival = now.after(target.delay);
  if (arrival >= end_of_run) return;
  deliver(*target.node, arrival, fanout.sender->rank, target.port,
          target.as_it_is ? payload : translate(fanout.port->type(), payload, target));
}

[[gnu::noinline]] void Kernel::send_to_all(const Fanout& fanout, Payload payload) {
  Spare original{fanout.port->type(), payload};
  if (now < fanout.sender->quiet_until) too_early(fanout);
  if (fanout.reported) report_signal(fanout, payload);
  if (fanout.borrowers) return send_to_borrower(fanout, payload);
  if (fanout.transit) {
    Entity entity = Carrier<Entity>::unwrap(payload);
    fanout.transit->add(now.time(), entity);
    Carrier<Entity>::wrap(std::move(entity));  // The payload owns it again.
  }
  work += fanout.targets.size() / copies_a_unit_of_work;
  for (const Fanout::Target& target : fanout.targets) {
    const Tag arrival = now.after(target.delay);
    if (arrival >= end_of_run) continue;
    Payload own = payload;
    if (!target.as_it_is) {
      own = translate(original.type, payload, target);
    } else if (&target != &fanout.targets.back()) {
      own = original.type.copy(payload);
    } else {
      original.taken = true;
    }
    deliver(*target.node, arrival, fanout.sender->rank, target.port, own);
  }
}

void Kernel::take_kept_input() {
  const Signal& signal = kept.first();
  const auto [node, port] = inputs[signal.port];
  active = node;
  deliver(*node, signal.tag, signal.sender, port, parse_input(*node, *port, signal, kept.first_payload()));
  kept.pop();
}

}  // namespace aggsim::kernel
