#pragma once

#include <unordered_map>

#include "coordinator/experiment/mean.hpp"

// The means of levels and recorded signals over replications, as functions of time.
namespace aggsim::coordinator {

inline constexpr std::size_t most_profile_parts = 200;

// Gives a profile of so many parts to each level and recorded signal that has a series and no profile yet.
void add_profiles(RunResult& run, std::size_t parts);
void drop_series(RunResult& run);

// Sums up the profiles of one scenario's runs. The first sets the span and the number of parts.
class SeriesAverage {
 public:
  void add(const RunResult& run);
  std::vector<MeanSeries> means() const;

 private:
  struct Sums {
    std::string name;
    std::string unit;
    std::vector<Mean> parts;
  };

  void add(const std::string& name, const NamedFigures& level, const RunResult& run);

  double end = 0;
  std::size_t part_count = 0;
  std::vector<Sums> all;
  std::unordered_map<std::string, std::size_t> places;
};

// The mean of a series over each of so many equal parts of the time up to `span`. It ends at `end`.
std::vector<float> profile_of(const std::vector<Figures::Stretch>& series, double end, double span,
                              std::size_t parts);

}  // namespace aggsim::coordinator
