#pragma once

#include <map>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/common/progress.hpp"
#include "coordinator/hosts/affinity_tuner.hpp"
#include "coordinator/hosts/host_set.hpp"
#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"
#include "coordinator/simulation/pacer.hpp"
#include "coordinator/simulation/signal_log.hpp"
#include "coordinator/sync/synchroniser.hpp"

namespace aggsim::coordinator {

// Carries windows from the synchroniser to the hosts, and their reports back.
class RunLoop {
 public:
  RunLoop(const Model& running, HostSet& hosts, Synchroniser& synchroniser, SignalLog& signal_log,
          const RunOptions& options);

  // Until the run is over or waits for its driver, or is interrupted, which gives false. It flushes the log a
  // few times a second, and before it waits for the wall clock. Throws HostFault, or what the log does.
  bool run();

  // A watched run is served in parts instead. This serves all up to and including `time` or, once
  // `cuts_short` holds, the latest local clock. Gives the time at which all then stand, or nothing if it is
  // interrupted.
  std::optional<Time> run_to(Time time, const std::function<bool(MachineClock::time_point)>& cuts_short);
  // Between two parts: flushes the log, and passes on the hosts' output. Throws HostFault if one has died.
  void stand_by(bool is_paused);
  // Both are shown the signals of each window from now on.
  using SignalTap = std::function<void(HostId, const Signals&)>;
  void set_taps(SignalTap inputs, SignalTap outputs) {
    on_inputs = std::move(inputs);
    on_outputs = std::move(outputs);
  }
  // It is told several times a second which host holds the run up, if any does.
  using DelayTap = std::function<void(std::optional<HostId>)>;
  void set_delay_tap(DelayTap tap) { on_delay = std::move(tap); }

  // After a fault, lets the other hosts work until they have come as far, or `longest` has passed. Gives any
  // failure that they meet at an earlier tag. Throws what the log does.
  std::optional<HostFault> catch_up(const HostFault& fault, std::chrono::milliseconds longest);
  // The model time that the wall clock allows, or that ends the current part.
  Time paced_time() const {
    return pacer ? pacer->reached(now) : part_end.value_or(Time::from_ns(max_nanoseconds));
  }
  // Adds the round trips, the hosts' times and the worst lag.
  void account(RunResult& result) const;

 private:
  struct HostTiming {
    MachineClock::time_point since;  // The last Advance or Report.
    std::optional<HostId> waits_for;
    std::uint64_t windows = 0;
    double working_seconds = 0;
    std::map<HostId, double> waits;
  };

  Time goal() const;
  bool over() const;
  template <class Test>
  bool work_until(const Test& is_done);
  std::chrono::milliseconds keep_pace();
  void give_windows();
  void take_report(HostId host);
  std::optional<HostId> slow_host() const;
  void report_delay();
  void show_progress();

  const Model& model;
  HostSet& host_set;
  Synchroniser& sync;
  SignalLog& log;
  std::optional<Pacer> pacer;
  std::optional<Time> part_end;
  SignalTap on_inputs;
  SignalTap on_outputs;
  DelayTap on_delay;
  MachineClock::time_point delay_reported;
  std::optional<AffinityTuner> cores;
  Progress progress;
  std::vector<HostTiming> timings;
  MachineClock::time_point start = MachineClock::now();
  MachineClock::time_point now = start;
  double processor_start;
  Advance window;
  Report report;
};

}  // namespace aggsim::coordinator
