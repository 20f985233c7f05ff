#pragma once

#include <memory>

#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"
#include "coordinator/run/host_spec.hpp"
#include "coordinator/run/run_options.hpp"

namespace aggsim::coordinator {

class Fleet;

// Runs models, one after another. Hosts that allow it are kept from one run to the next, and none
// outlives the session. Several sessions can work at once, a thread each.
class Session {
 public:
  explicit Session(LaunchOptions launch_options = {});
  ~Session();

  // Starts the model's hosts, and adds what they find wrong to `mistakes`, which may already hold the
  // loader's. Throws Error if a host fails and the model has no mistake, and throws Interrupted.
  // Attached aggregates are left out. Gives warnings, each with its file and line.
  std::vector<std::string> check(const Model& model, const RunOptions& options, Mistakes& mistakes);

  // Checks the model, and if it has no mistakes gives its aggregates as they are before the first event,
  // with the statistics that they then have. Throws as `check` does.
  std::vector<AggregateResult> preview(const Model& model, const RunOptions& options, Mistakes& mistakes);

  // Checks the model, and runs it unless it has mistakes. A run that fails or is interrupted, at whatever
  // point, gives a result that says so.
  std::optional<RunResult> run(const Model& model, const RunOptions& options, Mistakes& mistakes);

 private:
  class Attempt;

  LaunchOptions launch;
  std::unique_ptr<Fleet> fleet;
};

}  // namespace aggsim::coordinator
