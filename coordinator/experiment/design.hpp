#pragma once

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// Reads the table of --scenarios, whose columns are parameters of that model. Throws Error, with the file,
// the row and the remedy.
Design read_design(const std::string& path, const Model& model);

}  // namespace aggsim::coordinator
