#include "tools/cli/out.hpp"

#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/earlier_version.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/experiment/tables.hpp"
#include "coordinator/launch/shell.hpp"
#include "coordinator/results/json_writer.hpp"
#include "coordinator/results/summary.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/report/report.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

void write_page(const std::string& page, Folder& folder) {
  folder.write(out_file::report, page);
  folder.remove_stale_files();
  folder.runs().flush();
}

}  // namespace

std::vector<Option> out_options() {
  return {
      {"out", "DIR", "Write results.json, CSV tables and report.html there; an experiment resumes from it"},
      {"overwrite", "", "Discard the results that the folder of --out holds"}};
}

void check_outputs(const InputFiles& inputs, const std::string& trace, Mistakes& mistakes) {
  if (inputs.includes("/dev/stdout"))
    mistakes.add({}, "standard output goes to a file that the model reads; send it to another");
  if (!inputs.includes(trace)) return;
  mistakes.add({},
               "--trace would overwrite the model's input " + quote(trace) + "; give the trace another name");
}

ExperimentModels experiment_models(const Model& unswept, std::vector<const Model*> scenarios,
                                   InputFiles& inputs) {
  ExperimentModels models{unswept, std::move(scenarios), inputs};
  for (const Model* model : models.scenarios) models.digests.push_back(digest_of(*model));
  return models;
}

std::unique_ptr<Folder> open_folder(const Arguments& arguments, const ExperimentModels& models,
                                    const RunOptions& options, coordinator::Simulation& simulation) {
  const auto confirm = [&](SavedRuns& saved) { confirm_saved_runs(models, options, simulation, saved); };
  try {
    return std::make_unique<Folder>(*arguments.text("out"), models, arguments.has("overwrite"), confirm);
  } catch (const FolderRefused& refusal) {
    throw UsageError(refusal.what());
  }
}

std::string with_embedded_texts(std::string json, const std::string& summary, const std::string& table) {
  json.resize(json.find_last_not_of(" \n", json.rfind('}') - 1) + 1);
  append_json_text(json += ",\n  \"summary\": ", summary);
  append_json_text(json += ",\n  \"table\": ", table);
  return json + "\n}\n";
}

void write_tables_and_page(const RunResult& run, const Model& model, const std::string& command,
                           Folder& folder) {
  if (run.ending != Ending::failed || is_partial(run)) write_tables(run, folder);
  write_page(report::render_report(model, run, command), folder);
}

void write_tables_and_page(const ExperimentResult& result, Folder& folder) {
  if (std::ranges::any_of(result.scenarios, &ScenarioResult::replications)) write_tables(result, folder);
  write_page(report::render_report(result), folder);
}

bool FinalSteps::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const std::runtime_error& error) {
    faults.emplace_back(error.what());
    return false;
  }
}

int FinalSteps::finish(Folder* folder, const std::function<void()>& save_results, std::string_view text,
                       const std::function<int()>& conclude) {
  const bool saved = folder != nullptr && attempt(save_results);
  attempt([&] { print(text); });
  const int status = conclude();
  if (saved) console::say("The report is " + printable(folder->path_of(out_file::report).string()));
  for (const std::string& fault : faults) console::say("aggsim: " + fault);
  return faults.empty() ? status : run_failed;
}

std::string command_with(const Arguments& arguments, const std::vector<Option>& options) {
  const std::string& path = model_path(arguments);
  std::string command =
      "aggsim run " + shell_word(path.starts_with('-') && path != standard_input ? "./" + path : path);
  for (const Option& option : options) {
    for (const std::string& value : arguments.all(option.name))
      command += " --" + option.name + (option.value.empty() ? "" : " " + shell_word(value));
  }
  return command;
}

}  // namespace aggsim::cli
