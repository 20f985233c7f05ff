#include <filesystem>

#include "coordinator/results/json.hpp"
#include "coordinator/results/summary.hpp"
#include "coordinator/run/console.hpp"
#include "coordinator/run/session.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

void check_trace_path(const std::string& path, const Model& model) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::is_directory(path, missing) || !fs::is_directory(fs::absolute(path).parent_path(), missing)) {
    throw UsageError("--trace cannot write " + quote(path) + "; name a file in a folder that exists");
  }
  for (const std::string& file : model.files) {
    if (fs::equivalent(path, file, missing))
      throw UsageError("--trace would overwrite the model file " + quote(path));
  }
}

int run(const Arguments& arguments) {
  const RunOptions options{.grouping = grouping_of(arguments),
                           .trace_path = arguments.text("trace").value_or(""),
                           .realtime = arguments.positive("realtime")};
  Session session(launching_of(arguments));
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), overrides_of(arguments), mistakes);
  if (!options.trace_path.empty()) check_trace_path(options.trace_path, model);
  const std::optional<RunResult> result = session.run(model, options, mistakes);
  if (!result) return report_mistakes(mistakes);

  const bool failed = result->ending == Ending::failed;
  if (failed) console::say("aggsim: " + result->error);
  if (arguments.has("json")) {
    print(to_json(*result));
  } else if (!failed) {
    print(summarise(*result));
  }
  report_warnings(result->warnings);
  if (failed) return run_failed;
  return result->ending == Ending::interrupted ? was_interrupted : done;
}

}  // namespace

Command run_command() {
  return {
      "run", "MODEL", "Run a model and print its results.",
      join({model_options(),
            {{"json", "", "Print the results as JSON"},
             {"trace", "FILE", "Write every signal as a line of JSON"},
             {"realtime", "FACTOR", "Keep pace with the wall clock: 60 plays a model minute in a second"}},
            launch_options()}),
      &run};
}

}  // namespace aggsim::cli
