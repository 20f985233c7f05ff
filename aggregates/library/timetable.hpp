#pragma once

#include <aggsim/param.hpp>
#include <optional>
#include <vector>

// Times as a model gives them: durations from the start or, where the clock has an origin, dates and
// times of day.
namespace aggsim::library {

// The model time of a date, or of a time of day on the origin's day. Throws Error if it has none.
Time time_of_date(std::string_view text, const Clock& clock);

struct Point {
  Time time;
  double value;
  const Setting* setting;  // Where the model gives it.
};

// From on_setup. Each reports the parameter's mistakes, and gives the rest in order of time.
std::vector<Time> read_times(const Param<Setting>& list, const Clock& clock);
std::vector<Point> read_points(const Param<Setting>& map, const std::optional<Period>& repeat,
                               const Clock& clock);

}  // namespace aggsim::library
