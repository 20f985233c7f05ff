#pragma once

#include <optional>
#include <string_view>

// Names with `[*]`, which stands for any index.
namespace aggsim::coordinator {

// The length of the start of `pattern` that stands for all of `name`, if some start does.
std::optional<std::size_t> match_start(std::string_view pattern, std::string_view name);

// What every name that matches the pattern begins with.
inline std::string_view fixed_start(std::string_view pattern) { return pattern.substr(0, pattern.find('*')); }

}  // namespace aggsim::coordinator
