#pragma once

#include <map>

#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"
#include "coordinator/run/core_keeper.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/pacer.hpp"
#include "coordinator/run/progress.hpp"
#include "coordinator/run/run_options.hpp"
#include "coordinator/run/signal_log.hpp"
#include "coordinator/sync/synchroniser.hpp"

namespace aggsim::coordinator {

// The middle of a run: carries windows from the synchroniser to the hosts, and their reports back.
class Windows {
 public:
  Windows(const Model& running, Fleet& hosts, Synchroniser& synchroniser, SignalLog& signal_log,
          const RunOptions& options);

  // Until the run is over, or is interrupted, which gives false. It flushes the log a few times a second, and
  // before it waits for the wall clock. Throws HostFault, or what the log does.
  bool run();
  // After a fault, lets the other hosts work until they have come as far, or `longest` has passed. Gives any
  // failure that they meet at an earlier tag. Throws what the log does.
  std::optional<HostFault> catch_up(const HostFault& fault, std::chrono::milliseconds longest);
  // The model time that the wall clock allows.
  Time paced_time() const { return pacer ? pacer->reached(now) : Time::from_ns(max_nanoseconds); }
  // Adds the round trips, the hosts' times and the worst lag.
  void account(RunResult& result) const;

 private:
  struct Timesheet {
    MachineClock::time_point since;  // The last Advance or Report.
    std::optional<HostId> waits_for;
    std::uint64_t windows = 0;
    double working_seconds = 0;
    std::map<HostId, double> waits;
  };

  bool over() const;
  std::chrono::milliseconds keep_pace();
  void give_windows();
  void take_report(HostId host, v1::Envelope& envelope);
  void show_progress();

  const Model& model;
  Fleet& fleet;
  Synchroniser& sync;
  SignalLog& log;
  std::optional<Pacer> pacer;
  std::optional<CoreKeeper> cores;
  Progress progress;
  std::vector<Timesheet> timesheets;
  MachineClock::time_point start = MachineClock::now();
  MachineClock::time_point now = start;
  double processor_start;
  v1::Envelope outgoing;
  Advance window;
  Report report;
};

}  // namespace aggsim::coordinator
