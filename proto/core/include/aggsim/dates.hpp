#pragma once

#include <aggsim/clock.hpp>
#include <string>
#include <string_view>

namespace aggsim {

// Reads a date, a date with a time of day, or a time of day alone, as people write them.
// Throws Error, with the remedy, for anything else and for a date that can be read two ways.
Origin parse_origin(std::string_view text);

// Real time in ISO 8601: "2026-01-05T16:00:00", with a fraction of a second only if there is one.
// For an origin without a date, "16:00:00", followed by " +2 d" once two midnights have passed.
std::string real_time(Origin origin, Time time);

}  // namespace aggsim
