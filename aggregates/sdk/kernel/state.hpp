#pragma once

#include <vector>

#include "aggregates/sdk/kernel/microstep_queue.hpp"
#include "aggregates/sdk/kernel/outbox.hpp"
#include "aggregates/sdk/kernel/pending_inputs.hpp"
#include "aggregates/sdk/kernel/time_budget.hpp"

// The kernel's state, by lifetime: a run has windows, a window has slices (slice.hpp), and in a slice each
// stage runs in turn. docs/development.md has a worked example.
namespace aggsim::kernel {

// Invariants: `end` only falls, and nothing is served at or after it. `latest` and the counters only rise.
struct RunState {
  Tag end;                       // The first tag after `until`, or after a stop signal's arrival.
  Tag latest;                    // The latest tag that any stage has served.
  std::uint64_t work = 0;        // Tags and inputs served.
  std::uint64_t deliveries = 0;  // Numbers the signals in order of sending.
  PendingInputs inputs;
  Outbox outbox;
  double busy_seconds = 0;
  std::vector<Time> local_times;
};

// One call of Kernel::advance. Invariant: `limit` only falls, and no slice reaches past it but to finish the
// tag that is being served.
struct WindowState {
  Tag horizon;
  // At first the open horizon. It falls to `horizon` when a signal leaves this host, and to (0, 0) when the
  // outbox reaches `budget_bytes`.
  Tag limit;
  std::size_t budget_bytes = 0;
  TimeBudget time;
};

// The stage that is serving its part of a slice. Invariant: `now` only rises within that part, but it goes
// back when the next stage begins.
struct RunningStage {
  static constexpr std::size_t none = SIZE_MAX;

  std::size_t index = none;  // It stays set if the stage throws.
  Node* node = nullptr;      // The one that an exception is attributed to.
  Tag now;
  double began = 0;  // In seconds of the window's TimeBudget.
  // The values of RunState::work at which the stage truncates the slice, and next checks the budgets.
  std::uint64_t quota_end = 0;
  std::uint64_t next_check = 0;
  MicrostepQueue woken;
};

}  // namespace aggsim::kernel
