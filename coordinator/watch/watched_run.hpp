#pragma once

#include "coordinator/simulation/run_loop.hpp"
#include "coordinator/watch/frame_collector.hpp"
#include "coordinator/watch/run_monitor.hpp"

namespace aggsim::coordinator {

// Serves a run under the orders of its monitor. It does so in parts, at the end of each of which all
// aggregates stand at one model time, so that a frame can be taken. No host gets further ahead than the
// current part, whose length in model time adapts so that it takes a fraction of a second.
class WatchedRun {
 public:
  // All arguments must outlive it, and `options` has a monitor.
  WatchedRun(const Model& running, const Binding& bound, const RunOptions& run_options, HostSet& hosts,
             const Synchroniser& synchroniser, RunLoop& run_loop);

  // As RunLoop::run, but it also throws Interrupted.
  bool run();
  void account(RunResult& result) const;
  void mark_failure(const HostFault& fault);
  // Also lets the other hosts catch up, and takes the last frame.
  void show_failure(const HostFault& fault);

 private:
  using Orders = RunMonitor::Orders;

  Time last_time() const;
  double part_seconds() const;
  void follow(const Orders& orders);
  void stay_paused(const Orders& orders);
  bool serve_step();
  bool serve_part(const Orders& orders);
  void adapt_width(double seconds);
  void keep_pace(const Orders& orders);
  void take_frame(bool is_last = false);

  const Model& model;
  const Deployment& deployment;
  const RunOptions& options;
  RunMonitor& monitor;
  HostSet& host_set;
  const Synchroniser& sync;
  RunLoop& loop;
  FrameCollector frames;
  std::shared_ptr<const Frame> frame;
  bool frame_is_current = false;
  MachineClock::time_point frame_taken;
  MachineClock::duration frame_gap{};  // The least that leaves the run most of the machine.

  std::optional<Time> served;  // All up to and including this.
  Duration width = Duration::from_ns(1);
  double least_part_seconds;
  std::optional<std::uint64_t> orders_followed;
  std::optional<Pacer> pacer;
  double worst_lag = 0;
};

}  // namespace aggsim::coordinator
