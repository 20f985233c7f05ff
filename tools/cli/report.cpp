#include <fmt/format.h>

#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/jobs.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/experiment/record_tables.hpp"
#include "coordinator/experiment/saved_results.hpp"
#include "coordinator/experiment/scenarios.hpp"
#include "coordinator/launch/shell.hpp"
#include "coordinator/ssp/import.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/experiment.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/cli/out.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

Arguments saved_arguments(const std::string& command) {
  const std::vector<std::string> words = split_shell_words(command);
  return {run_command().options,
          {words.begin() + std::min<std::ptrdiff_t>(2, std::ssize(words)), words.end()}};
}

[[noreturn]] void lacks_runs(const SavedResults& saved) {
  throw Error(
      fmt::format("its {} lacks runs that its results rest on; to make them, repeat this with --out: {}",
                  out_file::saved_runs, printable(saved.command)));
}

void rewrite_run(const Model& model, std::uint64_t replication, const SavedResults& saved, Folder& folder) {
  if (saved.ended == "failed" || saved.ended == "interrupted")
    throw Error("its run did not end well, so it was not saved; the report that it has is all there is");
  if (!folder.runs().has(0, replication)) lacks_runs(saved);
  RunResult run = folder.runs().read(0, replication, model);
  if (folder.records() != nullptr) folder.records()->read(0, run);
  for (const RecordSpec& record : model.records) folder.keep(record.name + ".csv");
  add_outputs(model, run);
  write_tables_and_page(run, model, saved.command, folder);
}

void rewrite_experiment(Plan& plan, const SavedResults& saved, ExperimentResult& result, Folder& folder) {
  if (saved.failures.size() != result.scenarios.size())
    throw Error("its command does not give its scenarios");
  for (std::size_t index = 0; index < result.scenarios.size(); ++index) {
    ScenarioResult& scenario = result.scenarios[index];
    scenario.failures = saved.failures[index];
    if (folder.runs().first_saved(index, saved.replications[index]).size() < saved.replications[index])
      lacks_runs(saved);
    for (const std::uint64_t replication :
         folder.runs().first_saved(index, plan.precisions.empty() ? 0 : 1)) {
      RunResult run = folder.runs().read(index, replication, scenario.model);
      compute_outputs(scenario.model, run);
      resolve_precisions(plan, run);
    }
  }
  result.precisions = plan.precisions;
  replay_jobs(plan, engine_context(), folder, result);
  if (std::ranges::any_of(result.scenarios, &ScenarioResult::replications)) write_records(result, folder);
  write_tables_and_page(result, folder);
}

// The model is read from the copy in results.json, and no host is started.
void rewrite_folder(const std::string& path, const SavedResults& saved) {
  const Arguments arguments = saved_arguments(saved.command);
  Plan plan = plan_of(arguments, saved.design);
  plan.overrides.sources = std::make_shared<const std::map<std::string, std::string>>(saved.sources);
  if (ssp::is_system_file(plan.model_path))
    plan.overrides.translation = std::make_shared<const Translation>();
  ExperimentResult result{.sweeps = varied_parameters(plan),
                          .scenarios = list_scenarios(plan),
                          .error = saved.error,
                          .command = saved.command};
  result.design = plan.design;
  InputFiles inputs(engine_context(), false);
  std::vector<const Model*> models;
  for (ScenarioResult& scenario : result.scenarios) {
    Mistakes mistakes;
    load_scenario(plan, result.sweeps, scenario, mistakes);
    if (!mistakes.empty()) throw Error("its model cannot be read: " + mistakes.lines().front());
    models.push_back(&scenario.model);
  }
  ExperimentModels saved_models = experiment_models(*models.front(), models, inputs);
  if (saved.digests.size() == models.size()) saved_models.digests = saved.digests;
  Folder folder(path, saved_models);
  folder.keep(out_file::results);
  if (asks_for_experiment(arguments)) return rewrite_experiment(plan, saved, result, folder);
  rewrite_run(*models.front(), arguments.whole("replication", 1, limits::replications).value_or(1) - 1, saved,
              folder);
}

int write_report(const Arguments& arguments) {
  const std::string path = arguments.rest().size() == 1
                               ? arguments.rest().front()
                               : arguments.words(1, 1, "the folder of --out").front();
  SavedResults saved;
  try {
    saved = read_saved_results(path);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  try {
    rewrite_folder(path, saved);
  } catch (const FolderRefused& refusal) {
    throw UsageError("the folder " + quote(path) + " " + refusal.what());
  } catch (const Error& error) {
    throw Error(fmt::format("cannot write the report of {}: {}", quote(path), error.what()));
  }
  print("The report is " + printable((std::filesystem::path(path) / out_file::report).string()) + "\n");
  return done;
}

}  // namespace

Command report_command() {
  return {
      "report", "DIR", "Write the report and the tables again, from a folder of --out.", {}, &write_report};
}

}  // namespace aggsim::cli
