#pragma once

#include <aggsim/param.hpp>

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {

// Reads "true", "no", "1" and the like. Throws Error for any other text.
bool parse_truth(std::string_view text);

// From on_setup: reads the parameter `start`, and reports each entry that is wrong. Arrays in the description
// take the sizes that it sets.
std::vector<Assignment> read_start_values(const Param<Setting>& start, Description& description);

}  // namespace aggsim::fmu
