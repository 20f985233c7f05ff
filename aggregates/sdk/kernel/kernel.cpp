// The kernel's main loop: which aggregate is served when, and how a signal gets from one to another.
#include "aggregates/sdk/kernel/kernel.hpp"

#include <fmt/format.h>

#include <chrono>
#include <span>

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

  // How many tags may be served before asking again; 0 once the time is spent.
  int grant() {
    const double before = std::exchange(used, total());
    gap = used - before < 50e-6 ? std::min(2 * gap, 1024) : std::max(gap / 4, 1);
    return used < allowed ? gap : 0;
  }
  double total() const { return seconds_since(start); }

 private:
  Stopwatch::time_point start = Stopwatch::now();
  double allowed;
  double used = 0;
  int gap = 1;
};

// A copy of the payload for an input that holds it in another way, or in another unit.
[[gnu::noinline]] Payload translate(const MessageType& from, Payload payload, const Fanout::Target& target) {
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

Payload parse_input(const Node& node, const InputPort& port, const Signal& signal, const char* bytes) {
  try {
    return port.type().parse({bytes, signal.size});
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

inline void Kernel::list(Node& node, Tag tag) {
  node.listed_for = tag;
  agenda.set(node.index, tag);
}

void Kernel::wake(Node& node, Tag arrival) {
  const Tag due = node.steps ? node.steps->round(arrival) : arrival;
  if (due < node.listed_for) list(node, due);
}

inline void Kernel::wake_soon(Node& node) {
  if (std::exchange(node.woken_for, tags_served + 1) != tags_served + 1) soon[soon_count++] = &node;
}

inline void Kernel::deliver(Node& node, Tag arrival, std::uint32_t sender, InputPort* port, Payload payload) {
  node.inbox.add(arrival, sender, deliveries++, port, payload);
  node.steps || arrival != now.next_microstep() ? wake(node, arrival) : wake_soon(node);
}

inline void Kernel::report_signal(const Fanout& fanout, Payload payload) {
  const std::size_t before = outbox->payloads.size();
  fanout.port->type().append(payload, outbox->payloads);
  outbox->add_row(now, fanout.number, 0, static_cast<std::uint32_t>(outbox->payloads.size() - before));
  if (fanout.leaves) limit = std::min(limit, horizon);
  if (outbox->bytes() >= budget_bytes) limit = now;
  if (fanout.stop_delay) {
    end_of_run = std::min(end_of_run, Tag::end_of(now.time() + *fanout.stop_delay));
    horizon = std::min(horizon, end_of_run);
    limit = std::min(limit, end_of_run);
  }
}

void Kernel::send(const Fanout& fanout, Payload payload) {
  if (fanout.only_node == nullptr || now < fanout.sender->quiet_until) return send_to_all(fanout, payload);
  wake_soon(*fanout.only_node);
  fanout.only_node->inbox.add(now.next_microstep(), fanout.sender->rank, deliveries++, fanout.only_port,
                              payload);
}

[[gnu::noinline]] void Kernel::send_to_all(const Fanout& fanout, Payload payload) {
  Spare original{fanout.port->type(), payload};
  if (now < fanout.sender->quiet_until) too_early(fanout);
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
    deliver(*target.node, arrival, fanout.sender->rank, target.port, own);
  }
}

void Kernel::take_kept_input() {
  const Signal& signal = *kept_signal++;
  const auto [node, port] = inputs[signal.port];
  active = node;
  const Payload payload =
      parse_input(*node, *port, signal, std::exchange(kept_byte, kept_byte + signal.size));
  deliver(*node, signal.tag, signal.sender, port, payload);
  if (kept_signal != kept_end) return;
  spare = std::move(kept.front());
  kept.pop_front();
  open_kept();
}

void Kernel::open_kept() {
  kept_signal = kept.empty() ? nullptr : kept.front().list.data();
  if (kept.empty()) return;
  kept_end = kept_signal + kept.front().list.size();
  kept_byte = kept.front().payloads.data();
}

[[gnu::always_inline]] inline Tag Kernel::next_tag() {
  while (true) {
    const Tag next = soon_count == 0 ? agenda.least() : now.next_microstep();
    if (kept_signal == nullptr || kept_signal->tag > next) return next;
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

[[gnu::always_inline]] inline void Kernel::serve(Node& node) {
  active = &node;
  if (node.untimed-- > 0) [[likely]] {
    node.serve(now);
  } else {
    serve_timed(node);
  }
  if (const Tag next = node.next(); next != node.listed_for) list(node, next);
}

// Nothing sent at a tag arrives at that tag, so its aggregates may be served in any order.
[[gnu::always_inline]] inline void Kernel::serve_tag(Tag tag) {
  if (tag.microstep() > settings.clock.max_microsteps) too_many_microsteps(tag);
  now = tag;
  ++tags_served;
  if (soon_count > 0) {
    std::swap(soon, serving);
    for (Node* node : std::span(serving, std::exchange(soon_count, 0))) serve(*node);
  }
  while (agenda.least() == tag) serve(*all[agenda.least_item()]);
}

void Kernel::run_window(double budget_seconds) {
  TimeBudget time(budget_seconds);
  int tags_left = 1;
  for (Tag tag = next_tag(); tag < limit; tag = next_tag()) {
    serve_tag(tag);
    if (--tags_left == 0 && (tags_left = time.grant()) == 0) break;
  }
  busy_seconds += time.total();
}

void Kernel::advance(Advance& window, Report& report) {
  if (!std::exchange(prepared, true)) prepare();
  for (const Signal& signal : window.inputs.list) {
    if (signal.port >= inputs.size()) throw Error("a signal names an input that does not exist");
  }
  if (!window.inputs.list.empty()) {
    spare.clear();
    kept.push_back(std::exchange(window.inputs, std::exchange(spare, {})));
    if (kept.size() == 1) open_kept();
  }
  budget_bytes = window.budget_bytes;
  horizon = std::min(window.horizon, end_of_run);
  limit = std::min(std::max(window.open_horizon, horizon), end_of_run);
  outbox = &report.outputs;
  outbox->clear();
  try {
    run_window(window.budget_seconds);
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
