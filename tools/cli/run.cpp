#include <filesystem>

#include "coordinator/experiment/detail.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/results/json.hpp"
#include "coordinator/results/summary.hpp"
#include "coordinator/run/console.hpp"
#include "coordinator/run/session.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/experiment.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/cli/out.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;
namespace fs = std::filesystem;

Option replication_option() { return {"replication", "K", "Run only the K-th replication, counted from 1"}; }

void check_trace_path(const std::string& path, const Model& model, const Folder* folder) {
  std::error_code missing;
  if (fs::is_directory(path, missing) || !fs::is_directory(fs::absolute(path).parent_path(), missing)) {
    throw UsageError("--trace cannot write " + quote(path) + "; name a file in a folder that exists");
  }
  for (const std::string& file : model.files) {
    if (fs::equivalent(path, file, missing))
      throw UsageError("--trace would overwrite the model file " + quote(path));
  }
  if (folder != nullptr && folder->owns(path))
    throw UsageError("--trace names " + quote(path) + ", which --out writes; give it another name");
}

int present(const Arguments& arguments, const RunResult& result) {
  const bool failed = result.ending == Ending::failed;
  if (failed) console::say("aggsim: " + result.error);
  if (arguments.has("json")) {
    print(to_json(result));
  } else if (!failed) {
    print(summarise(result));
  }
  report_warnings(result.warnings);
  if (failed) return run_failed;
  return result.ending == Ending::interrupted ? was_interrupted : done;
}

int run_once(const Arguments& arguments, RunOptions options) {
  options.trace_path = arguments.text("trace").value_or("");
  options.replication = arguments.whole("replication", 1, limits::replications).value_or(1) - 1;
  Session session(launching_of(arguments));
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), overrides_of(arguments), mistakes);
  std::unique_ptr<Folder> folder;
  if (arguments.has("out")) {
    Subject subject{model, {&model}};
    if (mistakes.empty()) subject.inputs.add_those_of(model);
    // The folder is not touched for a model that has mistakes.
    session.check(model, options, mistakes);
    if (!mistakes.empty()) return report_mistakes(mistakes);
    folder = open_folder(arguments, subject);
    options = with_series(options, model);
  }
  if (!options.trace_path.empty()) check_trace_path(options.trace_path, model, folder.get());
  const std::optional<RunResult> result = session.run(model, options, mistakes);
  if (!result) return report_mistakes(mistakes);
  const int status = present(arguments, *result);
  if (folder)
    save(*result, model, command_with(arguments, join({model_options(), {replication_option()}})), *folder);
  return status;
}

int run(const Arguments& arguments) {
  const RunOptions options{.grouping = grouping_of(arguments), .realtime = arguments.positive("realtime")};
  const std::size_t jobs = arguments.whole("jobs", 1, limits::jobs).value_or(1);
  if (arguments.has("overwrite") && !arguments.has("out"))
    throw UsageError("--overwrite goes with --out DIR");
  return asks_for_experiment(arguments) ? run_experiment(arguments, options, jobs)
                                        : run_once(arguments, options);
}

}  // namespace

Command run_command() {
  return {
      "run", "MODEL", "Run a model, once or as an experiment, and print its results.",
      join({model_options(),
            {{"json", "", "Print the results as JSON"},
             {"trace", "FILE", "Write every signal as a line of JSON"},
             {"realtime", "FACTOR", "Keep pace with the wall clock: 60 plays a model minute in a second"}},
            out_options(),
            experiment_options(),
            {{"jobs", "N", "Make N runs at a time (default 1); the results are the same"},
             replication_option()},
            launch_options()}),
      &run};
}

}  // namespace aggsim::cli
