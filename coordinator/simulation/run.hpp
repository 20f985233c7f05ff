#pragma once

#include "coordinator/binding/bind.hpp"
#include "coordinator/simulation/driver_ports.hpp"
#include "coordinator/simulation/fault_reporter.hpp"
#include "coordinator/simulation/run_loop.hpp"
#include "coordinator/watch/watched_run.hpp"

namespace aggsim::coordinator {

// One run of a bound model, from Connect to Results. It fills in `result` as it goes. Its methods throw
// Interrupted, or Error with the message for the user, and nothing more may be called after that.
class Run {
 public:
  // Connects the hosts. All arguments must outlive it.
  Run(const Model& running, const Binding& bound, const RunOptions& run_options, HostSet& hosts,
      RunResult& target);

  // Serves all that is left, unless a stop is requested.
  void advance_to_end();
  // Serves all up to and including `time`, or to the run's end if that is sooner. The model must be driven.
  // False if a stop is requested first; only `finish` may then follow.
  bool advance_to(Time time);
  Time now() const { return reached; }
  bool running() const { return !has_ended; }
  DriverPorts& ports() { return *driver; }
  // Puts the statistics at `now` into `target`, and gives the names of the hosts that have no snapshots.
  std::vector<std::string> snapshot(RunResult& target);

  // Ends a driven run at `now`, and collects the results. False if some host did not answer, so that the
  // hosts are fit for no further run.
  bool finish();

 private:
  bool is_recorded() const { return options.on_rows && !model.records.empty(); }
  TraceSink signal_sink();
  void route_driver_signals();
  void serve();
  std::vector<bool> unavailable_hosts() const;
  bool nothing_arrives_later() const;
  void note_ending();
  [[noreturn]] void fail(HostFault fault);

  const Model& model;
  const Binding& binding;
  const RunOptions& options;
  HostSet& host_set;
  RunResult& result;
  FaultReporter faults;
  Connected connected;
  std::optional<DriverPorts> driver;
  SignalLog log;
  Synchroniser sync;
  std::optional<RunLoop> loop;  // Until the run ends. With it goes any pinning to one core.
  std::optional<WatchedRun> watched;
  Time reached;
  bool has_ended = false;
  bool was_interrupted = false;
};

}  // namespace aggsim::coordinator
