#pragma once

#include <aggsim/time.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace aggsim {

// The length of the unit of time that the word names, if it does: "min", "hours".
std::optional<Duration> unit_named(std::string_view word);

// The end of a message about a word that stands where a unit could.
std::string suggest_unit(std::string_view word);

}  // namespace aggsim
