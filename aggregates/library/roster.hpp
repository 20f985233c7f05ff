#pragma once

#include <aggsim/clock.hpp>
#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace aggsim::library {

// How many are on shift at each time: the sum of the spans that cover it, and at least 0.
class Roster {
 public:
  explicit Roster(Origin clock_origin) : origin(clock_origin) {}

  // Adds a span as a model writes it: "Mon-Fri 8:00-16:00". Throws Error, with a text that can follow the
  // span's.
  void add(std::string_view span, std::int64_t count);

  std::int64_t at(Time time) const;
  // The first change after `time`, if there is any.
  std::optional<Time> next_change(Time time) const;
  // The greatest value from `time` on.
  std::int64_t most_from(Time time) const;

 private:
  struct Span {
    Duration start;  // From the midnight of the day to which it belongs.
    Duration end;
    std::int64_t count;
  };
  struct Step {
    Duration time;
    std::int64_t value;
  };

  const std::vector<Span>& spans_of(std::int64_t day) const;
  // The first is at midnight. They are valid until the next call.
  const std::vector<Step>& steps_of(std::int64_t day) const;

  Origin origin;
  std::array<std::vector<Span>, 7> weekly;  // From Monday.
  std::map<std::int64_t, std::vector<Span>> dated;
  std::size_t dated_spans = 0;
  mutable std::optional<std::int64_t> cached_day;
  mutable std::vector<Step> cached_steps;
};

}  // namespace aggsim::library
