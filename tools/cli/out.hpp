#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"
#include "tools/cli/arguments.hpp"

// What --out does, for a single run and for an experiment.
namespace aggsim::cli {

std::vector<Option> out_options();

// Throws UsageError if the folder cannot take these results.
std::unique_ptr<coordinator::Folder> open_folder(const Arguments& arguments,
                                                 const coordinator::Subject& subject);

void save(const coordinator::RunResult& run, const coordinator::Model& model, const std::string& command,
          coordinator::Folder& folder);
void save(const coordinator::ExperimentResult& result, coordinator::Folder& folder);

// `aggsim run` for a shell, with the model and those of the options that were given.
std::string command_with(const Arguments& arguments, const std::vector<Option>& options);

}  // namespace aggsim::cli
