#pragma once

#include <aggsim/aggsim.h>

#include <vector>

namespace aggsim::c {

// As aggsim_serve_with_standard_types, for a Python host of several scripts. Each has its own set of types,
// unless it has no types.
int serve_scripts(int argc, char** argv, const std::vector<std::vector<aggsim_type>>& scripts);

}  // namespace aggsim::c
