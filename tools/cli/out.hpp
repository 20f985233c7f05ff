#pragma once

#include <functional>

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"
#include "coordinator/simulation/simulation.hpp"
#include "tools/cli/arguments.hpp"

// Where results go, for a single run and for an experiment: --out, and standard output.
namespace aggsim::cli {

std::vector<Option> out_options();

// Adds a mistake if standard output or the trace, which may be empty, is one of the inputs.
void check_outputs(const coordinator::InputFiles& inputs, const std::string& trace,
                   coordinator::Mistakes& mistakes);

// With the digest of each scenario.
coordinator::ExperimentModels experiment_models(const coordinator::Model& unswept,
                                                std::vector<const coordinator::Model*> scenarios,
                                                coordinator::InputFiles& inputs);

// Throws UsageError if the folder cannot take these results. It may make runs, to confirm those of another
// version.
std::unique_ptr<coordinator::Folder> open_folder(const Arguments& arguments,
                                                 const coordinator::ExperimentModels& models,
                                                 const coordinator::RunOptions& options,
                                                 coordinator::Simulation& simulation);

// With --embed, adds the members "summary" and "table" to the JSON of the results.
std::string with_embedded_texts(std::string json, const std::string& summary, const std::string& table);

// These write the tables and the report, and remove the files of earlier runs.
void write_tables_and_page(const coordinator::RunResult& run, const coordinator::Model& model,
                           const std::string& command, coordinator::Folder& folder);
void write_tables_and_page(const coordinator::ExperimentResult& result, coordinator::Folder& folder);

// The steps at the end of a run. Each happens even if those before it fail.
class FinalSteps {
 public:
  bool attempt(const std::function<void()>& step);
  // Saves the results if there is a folder, prints `text`, and lets `conclude` make its remarks and give the
  // exit status.
  int finish(coordinator::Folder* folder, const std::function<void()>& save_results, std::string_view text,
             const std::function<int()>& conclude);

 private:
  std::vector<std::string> faults;
};

// `aggsim run` for a shell, with the model and those of the options that were given.
std::string command_with(const Arguments& arguments, const std::vector<Option>& options);

}  // namespace aggsim::cli
