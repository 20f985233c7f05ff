#include "proto/wire/type_sets.hpp"

namespace aggsim::wire {

std::string standard_type_set_name() { return "standard " AGGSIM_VERSION; }

std::string script_type_set_name(std::size_t script) { return "script " + std::to_string(script); }

}  // namespace aggsim::wire
