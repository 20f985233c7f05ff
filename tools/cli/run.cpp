#include <aggsim/text.hpp>
#include <filesystem>

#include "coordinator/experiment/detail.hpp"
#include "coordinator/experiment/goal_text.hpp"
#include "coordinator/experiment/json.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/experiment/plan.hpp"
#include "coordinator/experiment/record_tables.hpp"
#include "coordinator/experiment/tables.hpp"
#include "coordinator/results/json.hpp"
#include "coordinator/results/series.hpp"
#include "coordinator/results/summary.hpp"
#include "coordinator/simulation/simulation.hpp"
#include "tools/cli/capture.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/experiment.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/cli/out.hpp"
#include "tools/cli/watch.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;
namespace fs = std::filesystem;

void check_trace_path(const std::string& path, const Folder* folder) {
  std::error_code missing;
  if (fs::is_directory(path, missing) || !fs::is_directory(fs::absolute(path).parent_path(), missing)) {
    throw UsageError("--trace cannot write " + quote(path) + "; name a file in a folder that exists");
  }
  if (folder != nullptr && folder->owns(path))
    throw UsageError("--trace names " + quote(path) + ", which --out writes; give it another name");
}

// A run that may have read a change has no results.
bool review_inputs(InputFiles& inputs, RunResult& result) {
  try {
    if (!inputs.review(0, 0)) throw InputChanged("a file that the model reads was written while it ran");
    return true;
  } catch (const InputChanged& change) {
    result.error = std::string(change.what()) + ", so the run has no results; run it again";
    result.ending = Ending::failed;
    result.aggregates.clear();
    result.warnings.clear();
    result.recorded.clear();
    return false;
  }
}

// As the hosts gave it: outputs and the warnings of records are found anew when it is read.
void save_run(const RunResult& run, Folder& folder) {
  SavedRuns& saved = folder.runs();
  if (run.ending == Ending::failed) return is_partial(run) ? saved.note_failure() : void();
  saved.sign();
  if (run.ending == Ending::interrupted) return;
  if (folder.records() != nullptr) folder.records()->add(0, run, {});
  // An experiment saves its later replications without their series.
  if (!saved.has(0, run.replication) || run.replication > 0) saved.add(0, run);
}

int conclude_run(const RunResult& result, const RunCaptures& captures) {
  if (result.ending == Ending::failed)
    console::say("aggsim: " + result.error + captures.advice(result.suspects));
  report_warnings(result.warnings);
  report_warnings(thinning_warnings({&result}));
  captures.name_files();
  if (result.ending == Ending::failed) return run_failed;
  return result.ending == Ending::interrupted ? was_interrupted : done;
}

std::string text_of(const Arguments& arguments, const Model& model, const RunResult& result) {
  const auto summary = [&] {
    return result.ending != Ending::failed ? summarise(result, describe_goal(model, result)) : "";
  };
  if (arguments.has("embed")) return with_embedded_texts(to_json(result), summary(), main_table(result));
  return arguments.has("json") ? to_json(result) : summary();
}

int run_once(const Arguments& arguments, RunOptions options, Watch& watch) {
  options.trace_path = arguments.text("trace").value_or("");
  options.replication = arguments.whole("replication", 1, limits::replications).value_or(1) - 1;
  coordinator::Simulation simulation(launch_options_of(arguments));
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), prepare_model(arguments, Purpose::run), mistakes);
  RunCaptures captures(arguments, model, mistakes, options);
  InputFiles inputs(engine_context(), arguments.has("out"));
  inputs.add_those_of(model);
  options.on_files = [&, trace = options.trace_path](const std::set<std::string>& paths, Mistakes& found) {
    inputs.add_declared(paths, model);
    check_outputs(inputs, trace, found);
  };
  if (names_figures(model)) {
    captures.check(
        [&] { check_figures(model, preview_statistics(model, options, simulation, mistakes), mistakes); });
    if (!mistakes.empty()) return report_mistakes(mistakes);
  }
  std::unique_ptr<Folder> folder;
  std::unique_ptr<RecordTables> records;
  if (arguments.has("out")) {
    // The folder is not touched for a model that has mistakes.
    if (!names_figures(model)) captures.check([&] { simulation.dry_run(model, options, mistakes); });
    if (!mistakes.empty()) return report_mistakes(mistakes);
    folder = open_folder(arguments, experiment_models(model, {&model}, inputs), options, simulation);
    if (fs::exists(folder->path_of(out_file::estimates))) {
      report_warnings(
          {"this run's files replace those of the experiment in the folder of --out; its runs stay saved, so "
           "its command brings them back"});
    }
    captures.prepare(*folder, inputs, options);
    records = std::make_unique<RecordTables>(model, *folder);
    options = with_series(options, model);
    options.on_rows = records->sink();
  }
  if (!options.trace_path.empty()) check_trace_path(options.trace_path, folder.get());
  options.keeps_partial_results = folder || arguments.has("json");
  const std::string command = command_with(arguments, join({model_options(), {replication_option()}}));
  watch.attach(model, command, options);
  std::optional<RunResult> outcome = simulation.run(model, options, mistakes);
  if (!outcome) return report_mistakes(mistakes);
  RunResult& result = *outcome;
  FinalSteps final_steps;
  captures.finish(result, final_steps);
  const bool is_sound = review_inputs(inputs, result);
  if (folder && is_sound) {
    final_steps.attempt([&] { save_run(result, *folder); });
    final_steps.attempt([&] { records->finish(result); });
  } else if (records) {
    records->discard();
  }
  add_outputs(model, result);
  watch.show_result(result);
  const std::string text = text_of(arguments, model, result);
  const auto save = [&] {
    folder->write(out_file::results, results_file(result, command, inputs, folder->runs()));
    write_tables_and_page(result, model, command, *folder);
  };
  return final_steps.finish(folder.get(), save, text, [&] { return conclude_run(result, captures); });
}

bool may_pin(const Arguments& arguments) {
  const std::string word = lower(arguments.text("pin").value_or("auto"));
  if (word != "auto" && word != "off") throw UsageError("--pin takes auto or off, not " + quote(word));
  return word == "auto";
}

int run(const Arguments& arguments) {
  const RunOptions options{.grouping = grouping_of(arguments),
                           .realtime = arguments.positive("realtime"),
                           .may_pin = may_pin(arguments)};
  const std::size_t jobs = arguments.whole("jobs", 1, limits::jobs).value_or(1);
  if (arguments.has("overwrite") && !arguments.has("out"))
    throw UsageError("--overwrite goes with --out DIR");
  if (arguments.has("embed") && !arguments.has("json")) throw UsageError("--embed goes with --json");
  check_capture_option(arguments);
  Watch watch(arguments, asks_for_experiment(arguments));
  if (asks_for_experiment(arguments)) return run_experiment(arguments, options, jobs);
  const int status = run_once(arguments, options, watch);
  watch.stay();
  return status;
}

}  // namespace

Command run_command() {
  return {
      "run", "MODEL", "Run a model, once or as an experiment, and print its results.",
      join({model_options(),
            {{"json", "", "Print the results as JSON"},
             {"embed", "", "Add the summary and the main CSV table to the JSON, as texts"},
             {"trace", "FILE", "Write every signal as a line of JSON"},
             {"realtime", "FACTOR", "Keep pace with the wall clock: 60 plays a model minute in a second"},
             {"pin", "auto|off", "Whether a loop between processes may be tried on one core (default auto)"}},
            watch_options(),
            out_options(),
            {capture_option()},
            experiment_options(),
            {{"jobs", "N", "Make N runs at a time (default 1); the results are the same"},
             replication_option()},
            launch_options()}),
      &run};
}

}  // namespace aggsim::cli
