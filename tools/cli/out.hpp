#pragma once

#include <functional>

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"
#include "coordinator/run/session.hpp"
#include "tools/cli/arguments.hpp"

// Where results go, for a single run and for an experiment: --out, and standard output.
namespace aggsim::cli {

std::vector<Option> out_options();

// Adds a mistake if standard output or the trace, which may be empty, is one of the inputs.
void check_outputs(const coordinator::InputFiles& inputs, const std::string& trace,
                   coordinator::Mistakes& mistakes);

// Throws UsageError if the folder cannot take these results. It may make runs, to confirm those of another
// version.
std::unique_ptr<coordinator::Folder> open_folder(const Arguments& arguments,
                                                 const coordinator::Subject& subject,
                                                 const coordinator::RunOptions& options,
                                                 coordinator::Session& session);

void save(const coordinator::RunResult& run, const coordinator::Model& model, const std::string& command,
          const coordinator::InputFiles& inputs, coordinator::Folder& folder);
void save(const coordinator::ExperimentResult& result, const coordinator::InputFiles& inputs,
          coordinator::Folder& folder);

// Saves the results if there is a folder, prints `text`, and lets `conclude` make its remarks and give the
// exit status. Each happens even if the one before it fails.
int deliver(coordinator::Folder* folder, const std::function<void()>& save_results, std::string_view text,
            const std::function<int()>& conclude);

// `aggsim run` for a shell, with the model and those of the options that were given.
std::string command_with(const Arguments& arguments, const std::vector<Option>& options);

}  // namespace aggsim::cli
