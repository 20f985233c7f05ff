#pragma once

#include <aggsim/clock.hpp>
#include <string>
#include <string_view>

namespace aggsim {

// Reads a date, a date with a time of day, or a time of day alone, as people write them.
// Throws Error, with the remedy, for anything else and for a date that can be read two ways.
Origin parse_origin(std::string_view text);

// Whether the text is meant as a date or a time of day, and not as a duration. "2026-01-05" would pass as an
// expression too, but nobody means 2020 by it.
bool is_date(std::string_view text, const Clock& clock);

// The length of the date in figures that the text starts with, with any time of day; 0 if what it starts with
// could well be arithmetic, as 3600/24/7 is.
std::size_t date_length(std::string_view text);

// The model time of a date, or of a time of day on the origin's day. Throws Error if it has none.
Time time_of_date(std::string_view text, const Clock& clock);

// The same, but a time of day is its first occurrence from the origin on.
Time next_time_of_date(std::string_view text, const Clock& clock);

// 1 for "Mon" or "monday", up to 7.
std::optional<int> weekday_named(std::string_view word);

// Whether the text is a day of the week, alone or with a time of day: "Mon 9:00".
bool is_time_of_week(std::string_view text);

// A time in a profile that repeats, where it may lie before the origin.
struct CycleTime {
  Duration offset;  // From the origin.
  bool names_weekday = false;
};

// Of a date, a time of day on the origin's day, or a time of the origin's week. Throws Error if it is none.
CycleTime time_in_cycle(std::string_view text, const Clock& clock);

// Real time as a day and the time since its midnight.
struct DayAndTime {
  DayAndTime(Origin origin, Time model_time);
  int weekday() const { return static_cast<int>((day % 7 + 10) % 7) + 1; }  // 1 for Monday.

  std::int64_t day;  // From 1970-01-01, or from the first if the origin has no date.
  Duration time;
};

// Real time in ISO 8601: "2026-01-05T16:00:00", with a fraction of a second only if there is one.
// For an origin without a date, "16:00:00", followed by " +2 d" once two midnights have passed.
std::string real_time(Origin origin, Time time);

}  // namespace aggsim
