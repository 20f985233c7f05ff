#pragma once

#include <memory>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"

namespace aggsim::coordinator {

class DriverPorts;
class HostSet;

// Runs models, one after another. Hosts that allow it are kept from one run to the next, and none outlives
// this object. It has no terminal, signal handler or global state, so several can work at once, a thread
// each.
//
// A method that takes `mistakes` starts the model's hosts and adds what they find wrong. The list may already
// hold the loader's.
class Simulation {
 public:
  explicit Simulation(LaunchOptions launch_options);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  const LaunchOptions& launch_options() const { return launch; }
  const EngineContext& context() const { return launch.context; }
  // Leaves the progress line and the reservation of threads to an experiment.
  void prepare_for_jobs();

  // Sets the model up, without its attached aggregates, and serves nothing. Gives warnings, each with its
  // file and line. Throws Interrupted, or Error if a host fails and the model has no mistake.
  std::vector<std::string> dry_run(const Model& model, const RunOptions& options, Mistakes& mistakes);

  // Gives the aggregates as they are before the first event, with the statistics that they then have. Throws
  // as `dry_run` does.
  std::vector<AggregateResult> preview(const Model& model, const RunOptions& options, Mistakes& mistakes);

  // Runs the model to its end, unless it has mistakes. A run that fails or is interrupted, at whatever
  // point, gives a result that says so.
  std::optional<RunResult> run(const Model& model, const RunOptions& options, Mistakes& mistakes);

  // A driven run, step by step. `start` gives false if the model has mistakes; it serves nothing. The model
  // must outlive the run. All three, and `snapshot`, throw Interrupted, or Error if the run fails, which ends
  // it.
  bool start(const Model& model, const RunOptions& options, Mistakes& mistakes);
  // Serves all up to and including `time`. After Interrupted, `finish` gives the results so far.
  void advance_to(Time time);
  RunResult finish();
  // Gives the statistics at `now`, and adds to `unable` the hosts that cannot give theirs.
  RunResult snapshot(std::vector<std::string>& unable);
  // Forgets the driven run. Unless it was finished, its hosts end.
  void discard_run();

  // Whether a run has started and not failed. The rest may be called only then, also after `finish`.
  bool has_run() const { return driven != nullptr; }
  Time now() const;
  bool running() const;
  DriverPorts& ports();
  const std::vector<std::string>& warnings() const;

 private:
  struct State;

  template <class Step>
  auto or_end_run(const Step& step);

  LaunchOptions launch;
  std::unique_ptr<HostSet> host_set;
  std::unique_ptr<State> driven;
};

}  // namespace aggsim::coordinator
