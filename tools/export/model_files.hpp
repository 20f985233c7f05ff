#pragma once

#include <filesystem>
#include <set>

#include "coordinator/experiment/input_files.hpp"

// Which files go into an exported FMU. All paths are absolute and normal.
namespace aggsim::fmu_export {

using Paths = std::set<std::filesystem::path>;

// Those that the model is known to read, but for aggsim's own and the programs that it finds on PATH.
Paths files_read_by(const coordinator::Model& model, const coordinator::InputFiles& inputs);

// Adds that file, or all the files in that folder. Throws Error if it is neither.
void add_file_or_folder(const std::filesystem::path& path, Paths& files);

// Adds the modules and packages that the Python scripts among them import from their own folders.
void add_python_imports(Paths& files);

// The deepest folder that holds them all.
std::filesystem::path common_folder(const Paths& files);

bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace aggsim::fmu_export
