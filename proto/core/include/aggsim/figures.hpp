#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim {

// What one statistic found. A figure with no data is absent.
struct Figures {
  // An output is computed by the coordinator from other figures, and no aggregate keeps one.
  enum class Kind { count, tally, level, output };

  // A part of a level's history, from `start` to the next one's, or to the end of the run.
  struct Stretch {
    double start;  // In clock units.
    double min, mean, max;
  };
  // Bars of one width, the first of which begins at `start`.
  struct Histogram {
    double start = 0;
    double width = 0;
    std::vector<std::uint64_t> counts;
  };

  Kind kind = Kind::count;
  std::uint64_t count = 0;                 // Of a count or a tally.
  std::optional<double> mean, min, max;    // Of a tally or a level.
  std::optional<double> stddev, p50, p95;  // Of a tally.
  std::optional<double> last;              // Of a level; or the value of an output.
  bool of_durations = false;               // Its values are in clock units.
  // Gathered only for a run whose results are saved.
  Histogram histogram;
  std::vector<Stretch> series;
  // A coarse series of a queue's length, for the test of whether it grows.
  std::vector<Stretch> trend;
  std::string unit;  // Of values that are no durations, such as "kW".
};

// Whether a level of that name, by its part after the last point, is taken for a queue's length.
inline bool names_queue(std::string_view level) {
  const std::string_view word = level.substr(level.rfind('.') + 1);
  return word == "length" || word == "queue" || word == "waiting" || word == "backlog" || word == "inside";
}

}  // namespace aggsim
