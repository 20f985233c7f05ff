#pragma once

#include <aggsim/dates.hpp>
#include <aggsim/value.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace aggsim::csv {

// Reads the cells of one table. It remembers which decimal marks it has met, since those decide what
// "1,250" means. Each function throws Error for a cell that could be read two ways.
class Cells {
 public:
  Cells(char separator, const Clock& model_clock) : clock(&model_clock), semicolons(separator == ';') {}

  // A number, a duration in clock units, 1 or 0 for TRUE or FALSE, or else the text.
  Value value(std::string_view cell);
  // A duration from the start, a date or a time of day. Throws Error for anything else.
  Time time(std::string_view cell);
  // The same, but it may lie before the origin or name a weekday.
  CycleTime time_in_cycle(std::string_view cell);

 private:
  struct Mark {
    bool seen = false;    // In a number that can be read only with this decimal mark.
    std::string assumed;  // The first number that was read with it, but need not have been.
  };

  std::optional<std::string> plain_number(std::string_view text);
  void note_decimal_mark(char sign, bool doubtful, std::string_view text);
  std::optional<long double> nanoseconds(std::string_view text);
  std::optional<Duration> time_from_start(std::string_view cell);

  const Clock* clock;
  bool semicolons;
  Mark point, comma;
};

}  // namespace aggsim::csv
