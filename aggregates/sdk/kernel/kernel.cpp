// The kernel's main loop: which aggregate is served when.
//
// Aggregates that are not in a common loop need not be served in global tag order. So a window is divided
// into slices of model time, and each stage in turn serves a whole slice while its state is in the
// processor's cache. A stage that exceeds its quota truncates the slice for the stages after it, and those
// before it are then ahead. A slice that outlasts its window's wall time is resumed in the next window.
// Slices gain 34% of instructions.
#include "aggregates/sdk/kernel/kernel.hpp"

namespace aggsim::kernel {

[[gnu::noinline]] void Kernel::check_budgets() {
  window.time.update(run.work);
  if (run.work >= running.quota_end || window.time.spent_since(running.began))
    slice.truncate_after(running.now);
  running.next_check = std::min(running.quota_end, window.time.due_at());
}

// Also takes the samples of wall time.
[[gnu::noinline]] void Kernel::serve_in_full(Node& node) {
  if (node.untimed > 0) {
    --node.untimed;
    return node.serve<false>(running.now, run.work);
  }
  const Stopwatch watch;
  node.serve<false>(running.now, run.work);
  const double seconds = watch.seconds();
  node.sampled_seconds += seconds * node.timing_gap;
  // An odd sampling gap avoids aliasing with an aggregate that alternates between two kinds of work.
  node.timing_gap = seconds > 20e-6 ? 1 : std::min(2 * node.timing_gap + 1, 251U);
  node.untimed = node.timing_gap - 1;
}

[[gnu::always_inline]] inline void Kernel::serve(Node& node) {
  if (node.untimed == 0 || node.steps || running.now >= node.next_phase) [[unlikely]] {
    return serve_in_full(node);
  }
  --node.untimed;
  node.serve<true>(running.now, run.work);
}

[[gnu::always_inline]] inline void Kernel::move_to(Tag tag) {
  // The first test is cheaper, and nearly always false.
  const std::uint32_t most = settings.clock.max_microsteps;
  if (tag.microstep() > most && tag.microstep_in_band() > most) too_many_microsteps(tag);
  running.now = tag;
}

// Serves a node's ordinary tags, with as few tests for each as can be. It stops at the end of the slice, when
// a sample of wall time is due, and at a tag that needs any further test. It gains 3.6% of instructions.
[[gnu::noinline]] void Kernel::serve_plain_tags(Node& node) {
  const auto may_serve = [&](const Tag& tag) {
    if (tag >= slice.end() || tag.microstep() > settings.clock.max_microsteps) return false;
    running.now = tag;
    node.set_clock(tag);
    return true;
  };
  for (; node.untimed > 0; --node.untimed) {
    if (run.work >= running.next_check) [[unlikely]] {
      check_budgets();
    }
    if (node.calendar.has_due(node.inbox.next())) {
      if (!may_serve(node.calendar.next())) break;
      node.serve_events<true>(running.now);
      if (node.inbox.has_due(running.now)) [[unlikely]] {
        node.serve_inputs<true>(running.now, run.work);
      }
    } else {
      if (!may_serve(node.inbox.next())) break;
      node.scan();
      node.serve_inputs<true>(running.now, run.work);
    }
    ++run.work;
  }
}

Tag Kernel::run_single_node(Node& node) {
  running.node = &node;
  // While it is scheduled for (0, 0), a signal that it sends to itself does not call `wake`.
  Tag tag = std::exchange(node.scheduled_for, Tag());
  for (; tag < slice.end(); tag = node.next()) {
    move_to(tag);
    serve(node);
    if (node.untimed > 0 && !node.steps && node.next_phase >= slice.end()) serve_plain_tags(node);
    if (run.work >= running.next_check) check_budgets();
  }
  return node.scheduled_for = tag;
}

// Nothing sent at a tag arrives at that tag, so its aggregates may be served in any order.
Tag Kernel::run_many_nodes(Stage& stage) {
  const auto serve_and_reschedule = [&](Node& node) {
    running.node = &node;
    serve(node);
    const Tag next = node.next();
    if (next == node.scheduled_for) return;
    next < std::exchange(node.scheduled_for, next) ? stage.queue.lower(node, next)
                                                   : stage.queue.set(node, next);
  };
  for (Tag tag = stage.queue.least(); tag < slice.end();
       tag = running.woken.empty() ? stage.queue.least() : running.now.next_microstep()) {
    move_to(tag);
    for (Node* node : running.woken.take()) serve_and_reschedule(*node);
    while (stage.queue.least() == tag) {
      Node& node = stage.queue.first();
      if (stage.prefetcher) stage.prefetcher->before_serving(stage.queue);
      serve_and_reschedule(node);
      if (stage.prefetcher) stage.prefetcher->after_serving(stage.queue, node);
    }
    if (run.work >= running.next_check) check_budgets();
  }
  for (Node* node : running.woken.take())
    stage.queue.lower(*node, node->scheduled_for = running.now.next_microstep());
  return stage.queue.least();
}

std::uint64_t Kernel::run_stage(std::size_t index) {
  Stage& stage = stages[index];
  const std::uint64_t work_before = run.work;
  running.quota_end = run.work + slice.quota();
  running.next_check = std::min(running.quota_end, window.time.due_at());
  running.began = window.time.used();
  running.index = index;
  stages.set_next(index,
                  stage.nodes.size() == 1 ? run_single_node(*stage.nodes.front()) : run_many_nodes(stage));
  running.index = RunningStage::none;
  run.latest = std::max(run.latest, running.now);
  return run.work - work_before;
}

Tag Kernel::next_tag() {
  while (!run.inputs.empty() && run.inputs.next() <= stages.least()) deliver_pending_input();
  return stages.least();
}

void Kernel::begin_slice(Tag start) {
  slice.begin(start);
  slice.limit_to(window.limit);
  // Past the horizon, a signal that leaves ends the window at once, so no stage may be ahead of another.
  if (stages.size() > 1) slice.limit_to(std::max(window.horizon, start.next_microstep()));
  for (std::uint64_t left = slice.quota(); left > 0 && run.inputs.next() < slice.end(); --left)
    deliver_pending_input();
  slice.limit_to(run.inputs.next());
}

void Kernel::run_slice(Tag start) {
  begin_slice(start);
  const auto run_next_stage = [&] { slice.record_work(run_stage(stages.first_before(slice.end()))); };
  const auto is_done = [&] { return stages.least() >= slice.end(); };
  do {
    run_next_stage();
  } while (!is_done() && !window.time.spent());
  slice.adapt_width(is_done());
  if (is_done()) return;
  // A report must show progress, so every stage finishes the slice's first tag.
  slice.suspend();
  while (!is_done()) run_next_stage();
}

Tag Kernel::run_window() {
  Tag start = next_tag();
  while (start < window.limit) {
    run_slice(start);
    start = next_tag();
    if (window.time.spent()) break;
  }
  return start;
}

void Kernel::advance(Advance& request, Report& report) {
  if (!std::exchange(prepared, true)) prepare();
  for (const Signal& signal : request.inputs.list) {
    if (signal.port >= inputs.size()) throw Error("a signal names an input that does not exist");
  }
  run.inputs.add(request.inputs);
  window.time = TimeBudget(request.budget_seconds);
  window.budget_bytes = request.budget_bytes;
  // Signals held back from earlier slices do not count against the budget of a new slice.
  if (!slice.is_suspended())
    window.budget_bytes += std::min(run.outbox.bytes(), SIZE_MAX - window.budget_bytes);
  window.horizon = std::min(request.horizon, run.end);
  // A signal that is still held counts as sent in this window.
  window.limit = run.outbox.first_held().is_never()
                     ? std::clamp(request.open_horizon, window.horizon, run.end)
                     : window.horizon;
  try {
    report.next = run_window();
  } catch (...) {
    rethrow_as_run_error();
  }
  run.busy_seconds += window.time.total();

  // Signals of stages that are ahead are reported only when the others have caught up.
  run.outbox.release(report.next, report.outputs);
  report.last = run.latest < report.next ? run.latest : slice.start();
  if (!report.outputs.list.empty()) report.last = std::max(*report.last, report.outputs.list.back().tag);
  report.ahead = signal_history && run.latest > *report.last ? run.latest : Tag();
  report.quiet_until = boundary_nodes.empty() ? Tag() : run.outbox.first_held();
  for (const Node* node : boundary_nodes) {
    report.quiet_until = std::min(report.quiet_until, node->quiet_until);
    if (report.quiet_until == Tag()) break;
  }
}

void Kernel::catch_up(RunError& error, Report& report) {
  constexpr double most_seconds = 2;
  report = {.next = Tag()};
  if (stages.size() == 0) return;
  const bool is_wanted = std::ranges::any_of(fanouts, &Fanout::reported);
  window.time = TimeBudget(most_seconds);
  window.budget_bytes = SIZE_MAX;
  // The stages before the one that failed are ahead of it, so nothing wakes it again.
  while (running.index != RunningStage::none) {
    stages.set_next(std::exchange(running.index, RunningStage::none), std::max(error.tag, slice.start()));
    running.woken.clear();
    slice.drop_suspended();
    window.limit = is_wanted ? std::min(error.tag, window.horizon) : Tag();
    try {
      try {
        run_window();
      } catch (...) {
        rethrow_as_run_error();
      }
    } catch (const RunError& earlier) {
      error = earlier;
    }
  }
  report.next = std::min({stages.least(), run.inputs.next(), error.tag});
  run.outbox.release(report.next, report.outputs);
}

}  // namespace aggsim::kernel
