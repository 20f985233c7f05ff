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
  // After a fault, lets the other hosts work until they have come as far, or `longest` has passed. Gives any
  // failure that they meet at an earlier tag. Throws what the log does.
  std::optional<HostFault> catch_up(const HostFault& fault, std::chrono::milliseconds longest);
  // The model time that the wall clock allows.
  Time paced_time() const { return pacer ? pacer->reached(now) : Time::from_ns(max_nanoseconds); }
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
  std::chrono::milliseconds keep_pace();
  void give_windows();
  void take_report(HostId host, v1::Envelope& envelope);
  void show_progress();

  const Model& model;
  HostSet& host_set;
  Synchroniser& sync;
  SignalLog& log;
  std::optional<Pacer> pacer;
  std::optional<AffinityTuner> cores;
  Progress progress;
  std::vector<HostTiming> timings;
  MachineClock::time_point start = MachineClock::now();
  MachineClock::time_point now = start;
  double processor_start;
  v1::Envelope outgoing;
  Advance window;
  Report report;
};

}  // namespace aggsim::coordinator
