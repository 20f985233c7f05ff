#pragma once

#include <string>
#include <string_view>

namespace aggsim {

// The serialised form of aggsim.v1.Real.
void append_real(double value, std::string& bytes);
// Throws Error for anything else.
double parse_real(std::string_view bytes);

}  // namespace aggsim
