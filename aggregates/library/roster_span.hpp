#pragma once

#include <aggsim/time.hpp>
#include <bitset>
#include <optional>
#include <string_view>

namespace aggsim::library {

// One key of a roster: days, hours, or both.
struct RosterSpan {
  // Throws Error, with a text that can follow the key.
  static RosterSpan parse(std::string_view text);

  struct Dates {
    std::int64_t first;  // Days from 1970-01-01.
    std::int64_t last;
  };

  std::bitset<7> weekdays;  // From Monday. None if it names none.
  std::optional<Dates> dates;
  Duration start;
  Duration end = std::chrono::hours(24);  // Later than that if it passes midnight.
};

}  // namespace aggsim::library
