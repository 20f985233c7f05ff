// The kernel's main loop: which aggregate is served when, and how a signal gets from one to another.
#include "aggregates/sdk/kernel/kernel.hpp"

#include <fmt/format.h>

#include <chrono>

#include "proto/core/fields.hpp"

namespace aggsim::kernel {
namespace {

using Stopwatch = std::chrono::steady_clock;

double seconds_since(Stopwatch::time_point start) {
  return std::chrono::duration<double>(Stopwatch::now() - start).count();
}

// Reading the wall clock costs as much as an event, so it is read more rarely the cheaper tags prove.
class TimeBudget {
 public:
  explicit TimeBudget(double seconds) : allowed(seconds) {}

  bool spent() {
    if (--countdown > 0) return false;
    const double before = std::exchange(used, seconds_since(start));
    gap = used - before < 50e-6 ? std::min(2 * gap, 256) : std::max(gap / 4, 1);
    countdown = gap;
    return used >= allowed;
  }
  double total() const { return seconds_since(start); }

 private:
  Stopwatch::time_point start = Stopwatch::now();
  double allowed;
  double used = 0;
  int gap = 1;
  int countdown = 1;
};

// A copy of the payload for an input that holds it in another way, or in another unit.
Payload translate(const MessageType& from, Payload payload, const Fanout::Target& target) {
  std::string bytes;
  from.append(payload, bytes);
  if (target.conversion.changes()) {
    const double value = target.conversion(fields::parse_real(bytes));
    bytes.clear();
    fields::append_real(value, bytes);
  }
  return target.port->type().parse(bytes);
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

[[noreturn]] void too_early(const Fanout& fanout) {
  const Node& sender = *fanout.sender;
  const std::string port = quote(fanout.port->name().str());
  if (sender.quiet_until.is_never()) throw Error("it sends on " + port + " after its last promised signal");
  throw Error(fmt::format("it sends on {}, but had promised to be quiet until {} (microstep {})", port,
                          sender.settings.clock.unit.show(sender.quiet_until.time()),
                          sender.quiet_until.microstep()));
}

}  // namespace

inline void Kernel::deliver(Node& node, const Delivery& delivery) {
  node.inbox.add(delivery);
  const Tag due = node.steps ? node.steps->round(delivery.tag) : delivery.tag;
  if (due != now.next_microstep()) {
    if (due < agenda.of(node.index)) agenda.set(node.index, due);
  } else if (std::exchange(node.woken_for, tags_served + 1) != tags_served + 1) {
    soon.push_back(&node);
  }
}

inline void Kernel::report_signal(const Fanout& fanout, Payload payload) {
  const std::size_t before = outbox->payloads.size();
  fanout.port->type().append(payload, outbox->payloads);
  outbox->list.push_back(
      {now, fanout.number, 0, static_cast<std::uint32_t>(outbox->payloads.size() - before)});
  if (fanout.leaves) limit = horizon;
  if (fanout.stop_delay) {
    end_of_run = std::min(end_of_run, Tag::end_of(now.time() + *fanout.stop_delay));
    horizon = std::min(horizon, end_of_run);
    limit = std::min(limit, end_of_run);
  }
}

void Kernel::send(const Fanout& fanout, Payload payload) {
  Spare original{fanout.port->type(), payload};
  if (fanout.sender->aggregate->tag() < fanout.sender->quiet_until) too_early(fanout);
  if (fanout.reported) report_signal(fanout, payload);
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
    deliver(*target.node, {arrival, deliveries++, target.port, own, fanout.sender->rank});
  }
}

inline void Kernel::take_kept_input() {
  const Signals& batch = kept.front();
  const Signal& signal = batch.list[kept_signal];
  const auto [node, port] = inputs[signal.port];
  active = node;
  const Payload payload = port->type().parse({batch.payloads.data() + kept_byte, signal.size});
  deliver(*node, {signal.tag, deliveries++, port, payload, signal.sender});
  kept_byte += signal.size;
  if (++kept_signal < batch.list.size()) return;
  kept.pop_front();
  kept_signal = kept_byte = 0;
}

inline Tag Kernel::next_tag() {
  while (true) {
    const Tag next = soon.empty() ? agenda.least() : std::min(agenda.least(), now.next_microstep());
    if (kept.empty() || kept.front().list[kept_signal].tag > next) return next;
    take_kept_input();
  }
}

void Kernel::serve_timed(Node& node) {
  const auto start = Stopwatch::now();
  node.serve(now);
  const double seconds = seconds_since(start);
  node.sampled_seconds += seconds * node.timing_gap;
  // Odd gaps do not fall into step with an aggregate that alternates between two kinds of work.
  node.timing_gap = seconds > 20e-6 ? 1 : std::min(2 * node.timing_gap + 1, 251U);
  node.untimed = node.timing_gap - 1;
}

inline void Kernel::serve(Node& node) {
  active = &node;
  if (node.untimed-- > 0) [[likely]] {
    node.serve(now);
  } else {
    serve_timed(node);
  }
  agenda.set(node.index, node.next());
}

// Nothing sent at a tag arrives at that tag, so its aggregates may be served in any order.
inline void Kernel::serve_tag(Tag tag) {
  if (tag.microstep() > settings.clock.max_microsteps) too_many_microsteps(tag);
  now = tag;
  ++tags_served;
  if (!soon.empty()) {
    serving.swap(soon);
    for (Node* node : serving) serve(*node);
    serving.clear();
  }
  while (agenda.least() == tag) serve(*all[agenda.least_item()]);
}

void Kernel::run_window(const Advance& window) {
  TimeBudget time(window.budget_seconds);
  for (Tag tag = next_tag(); tag < limit; tag = next_tag()) {
    serve_tag(tag);
    if (outbox->bytes() >= window.budget_bytes || time.spent()) break;
  }
  busy_seconds += time.total();
}

void Kernel::advance(Advance& window, Report& report) {
  if (!std::exchange(prepared, true)) prepare();
  for (const Signal& signal : window.inputs.list) {
    if (signal.port >= inputs.size()) throw Error("a signal names an input that does not exist");
  }
  if (!window.inputs.list.empty()) kept.push_back(std::exchange(window.inputs, {}));
  horizon = std::min(window.horizon, end_of_run);
  limit = std::min(std::max(window.open_horizon, horizon), end_of_run);
  outbox = &report.outputs;
  outbox->clear();
  try {
    run_window(window);
    report.next = next_tag();
  } catch (...) {
    blame_current_exception();
  }
  report.last = tags_served > 0 ? std::optional(now) : std::nullopt;
  report.quiet_until = exposed.empty() ? Tag() : Tag::never();
  for (const Node* node : exposed) {
    report.quiet_until = std::min(report.quiet_until, node->quiet_until);
    if (report.quiet_until == Tag()) break;
  }
}

}  // namespace aggsim::kernel
