#pragma once

#include <cstddef>
#include <string>

// The values of Hello.TypeSet.name.
namespace aggsim::wire {

// It holds the release, since the standard types of another may give other results.
std::string standard_type_set_name();

// For one of the scripts that a Python host was given, counted from 0.
std::string script_type_set_name(std::size_t script);

}  // namespace aggsim::wire
