#pragma once

#include <aggsim/serve.hpp>
#include <filesystem>

namespace aggsim::fmu {

// The standard type `fmu`.
AggregateType fmu_type();

// The file that a model means by that path: "example:NAME" is one of the FMUs that come with aggsim.
std::filesystem::path locate(const std::filesystem::path& path);

// For `aggsim describe`: prints what an FMU offers, in paragraphs whose columns are parted by tabs, or why
// it cannot be read. Gives the exit status.
int list_variables(const std::filesystem::path& file);

}  // namespace aggsim::fmu
