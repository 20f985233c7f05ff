// The kernel's main loop: which aggregate is served when.
//
// Aggregates that no loop joins need not be served in step. So a window is cut into slices of model time,
// and each stage in turn serves a whole slice while its state is in the processor's cache. A stage that
// finds too much to do cuts the slice short for those after it, and those before it are then ahead.
#include "aggregates/sdk/kernel/kernel.hpp"

#include <span>

namespace aggsim::kernel {
namespace {

// Cutting a slice short makes the next ones narrow, so a slow one may overrun its window's time.
constexpr double overrun = 10;

}  // namespace

void Kernel::cut_slice() {
  was_cut = true;
  slice_end = std::min(slice_end, now.next_microstep());
}

void Kernel::check_budgets() {
  time.update(work);
  if (work >= quota_end || time.spent(stages.size() > 1 ? overrun : 1)) cut_slice();
  next_check = std::min(quota_end, time.due_at());
}

void Kernel::serve_timed(Node& node) {
  const Stopwatch watch;
  work += node.serve(now);
  const double seconds = watch.seconds();
  node.sampled_seconds += seconds * node.timing_gap;
  // Odd gaps do not fall into step with an aggregate that alternates between two kinds of work.
  node.timing_gap = seconds > 20e-6 ? 1 : std::min(2 * node.timing_gap + 1, 251U);
  node.untimed = node.timing_gap - 1;
}

[[gnu::always_inline]] inline void Kernel::serve(Node& node) {
  if (node.untimed-- > 0) [[likely]] {
    work += node.serve(now);
  } else {
    serve_timed(node);
  }
}

[[gnu::always_inline]] inline void Kernel::move_to(Tag tag) {
  if (tag.microstep() > settings.clock.max_microsteps) too_many_microsteps(tag);
  now = tag;
}

Tag Kernel::run_alone(Node& node) {
  active = &node;
  // What it sends to itself then finds it already awake.
  Tag tag = std::exchange(node.listed_for, Tag());
  for (; tag < slice_end; tag = node.next()) {
    move_to(tag);
    serve(node);
    if (work >= next_check) check_budgets();
  }
  return node.listed_for = tag;
}

// Nothing sent at a tag arrives at that tag, so its aggregates may be served in any order.
Tag Kernel::run_together(Stage& stage) {
  const auto serve_and_list = [&](Node& node) {
    active = &node;
    serve(node);
    if (const Tag next = node.next(); next != node.listed_for)
      stage.agenda.set(node.seat, node.listed_for = next);
  };
  const auto take_soon = [&] {
    ++round;
    std::swap(soon, serving);
    return std::span(serving, std::exchange(soon_count, 0));
  };
  for (Tag tag = stage.agenda.least(); tag < slice_end;
       tag = soon_count > 0 ? now.next_microstep() : stage.agenda.least()) {
    move_to(tag);
    for (Node* node : take_soon()) serve_and_list(*node);
    while (stage.agenda.least() == tag) serve_and_list(*stage.nodes[stage.agenda.least_item()]);
    if (work >= next_check) check_budgets();
  }
  for (Node* node : take_soon()) stage.agenda.set(node->seat, node->listed_for = now.next_microstep());
  return stage.agenda.least();
}

std::uint64_t Kernel::run_stage(std::size_t index) {
  Stage& stage = stages[index];
  const std::uint64_t work_before = work;
  quota_end = work + width.quota();
  next_check = std::min(quota_end, time.due_at());
  running_stage = index;
  stages.set_next(index, stage.nodes.size() == 1 ? run_alone(*stage.nodes.front()) : run_together(stage));
  running_stage = no_stage;
  latest = std::max(latest, now);
  return work - work_before;
}

Tag Kernel::next_tag() {
  while (!kept.empty() && kept.next() <= stages.least()) take_kept_input();
  return stages.least();
}

void Kernel::run_slice(Tag start) {
  const Tag full_end = width.end_from(start);
  slice_end = std::min(full_end, limit);
  // Past the horizon, a signal that leaves ends the window at once, so no stage may be ahead of another.
  if (stages.size() > 1) slice_end = std::min(slice_end, std::max(horizon, start.next_microstep()));
  for (std::uint64_t room = width.quota(); room > 0 && kept.next() < slice_end; --room) take_kept_input();
  slice_end = std::min(slice_end, kept.next());

  was_cut = false;
  last_start = start;
  std::uint64_t busiest = 0;
  while (stages.least() < slice_end) busiest = std::max(busiest, run_stage(stages.first_before(slice_end)));
  if (was_cut) {
    width.note_cut(slice_end.time() - start.time());
  } else if (slice_end == full_end) {
    width.note_full(busiest);
  }
}

Tag Kernel::run_window() {
  Tag start = next_tag();
  while (start < limit) {
    run_slice(start);
    start = next_tag();
    if (time.spent()) break;
  }
  return start;
}

void Kernel::advance(Advance& window, Report& report) {
  if (!std::exchange(prepared, true)) prepare();
  for (const Signal& signal : window.inputs.list) {
    if (signal.port >= inputs.size()) throw Error("a signal names an input that does not exist");
  }
  kept.add(window.inputs);
  time = TimeBudget(window.budget_seconds);
  budget_bytes = window.budget_bytes;
  horizon = std::min(window.horizon, end_of_run);
  // A signal that is still held counts as sent in this window.
  limit = outbox.first_held().is_never() ? std::clamp(window.open_horizon, horizon, end_of_run) : horizon;
  try {
    report.next = run_window();
  } catch (...) {
    blame_current_exception();
  }
  busy_seconds += time.total();

  // Of stages that are ahead, the coordinator hears only when the others have caught up.
  outbox.release(report.next, report.outputs);
  report.last = latest < report.next ? latest : last_start;
  if (!report.outputs.list.empty()) report.last = std::max(*report.last, report.outputs.list.back().tag);
  report.quiet_until = exposed.empty() ? Tag() : outbox.first_held();
  for (const Node* node : exposed) {
    report.quiet_until = std::min(report.quiet_until, node->quiet_until);
    if (report.quiet_until == Tag()) break;
  }
}

}  // namespace aggsim::kernel
