// The kernel's main loop: which aggregate is served when.
//
// Aggregates that no loop joins need not be served in step. So a window is cut into slices of model time,
// and each stage in turn serves a whole slice while its state is in the processor's cache. A stage that
// finds too much to do cuts the slice short for those after it, and those before it are then ahead.
// A slice that outlasts its window is taken up again in the next.
#include "aggregates/sdk/kernel/kernel.hpp"

#include <span>

namespace aggsim::kernel {

void Kernel::cut_slice() {
  was_cut = true;
  slice_end = std::min(slice_end, now.next_microstep());
}

void Kernel::check_budgets() {
  time.update(work);
  if (work >= quota_end || time.spent_since(stage_began)) cut_slice();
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
  // The first test nearly always settles it, and is the cheaper.
  const std::uint32_t most = settings.clock.max_microsteps;
  if (tag.microstep() > most && tag.microstep_in_band() > most) too_many_microsteps(tag);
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
  stage_began = time.used();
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

void Kernel::open_slice(Tag start) {
  if (unfinished_end > start) {
    slice_end = unfinished_end;
  } else {
    slice_end = full_end = width.end_from(start);
    busiest = 0;
  }
  unfinished_end = Tag();
  slice_end = std::min(slice_end, limit);
  // Past the horizon, a signal that leaves ends the window at once, so no stage may be ahead of another.
  if (stages.size() > 1) slice_end = std::min(slice_end, std::max(horizon, start.next_microstep()));
  for (std::uint64_t room = width.quota(); room > 0 && kept.next() < slice_end; --room) take_kept_input();
  slice_end = std::min(slice_end, kept.next());
  was_cut = false;
  last_start = start;
}

void Kernel::run_slice(Tag start) {
  open_slice(start);
  const auto run_next_stage = [&] { busiest = std::max(busiest, run_stage(stages.first_before(slice_end))); };
  do {
    run_next_stage();
  } while (stages.least() < slice_end && !time.spent());
  if (was_cut) width.note_cut(slice_end.time() - start.time());
  if (stages.least() >= slice_end) {
    if (slice_end == full_end) width.note_full(busiest);
    return;
  }
  // A report must show progress, so the first tag at least is finished.
  unfinished_end = std::exchange(slice_end, start.next_microstep());
  while (stages.least() < slice_end) run_next_stage();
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
  // What earlier slices left in the outbox must not keep a new one from filling its budget.
  if (unfinished_end == Tag()) budget_bytes += std::min(outbox.bytes(), SIZE_MAX - budget_bytes);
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

void Kernel::catch_up(RunError& error, Report& report) {
  constexpr double most_seconds = 2;
  report = {.next = Tag()};
  if (stages.size() == 0) return;
  const bool is_wanted = std::ranges::any_of(fanouts, &Fanout::reported);
  time = TimeBudget(most_seconds);
  budget_bytes = SIZE_MAX;
  // The stages before the one that failed are ahead of it, so nothing wakes it again.
  while (running_stage != no_stage) {
    stages.set_next(std::exchange(running_stage, no_stage), std::max(error.tag, last_start));
    soon_count = 0;
    unfinished_end = Tag();
    limit = is_wanted ? std::min(error.tag, horizon) : Tag();
    try {
      try {
        run_window();
      } catch (...) {
        blame_current_exception();
      }
    } catch (const RunError& earlier) {
      error = earlier;
    }
  }
  report.next = std::min({stages.least(), kept.next(), error.tag});
  outbox.release(report.next, report.outputs);
}

}  // namespace aggsim::kernel
