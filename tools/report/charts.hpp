#pragma once

#include <span>

#include "coordinator/results/json_writer.hpp"
#include "tools/report/html.hpp"
#include "tools/report/sample.hpp"

// A chart is a <figure> that holds its numbers as JSON, from which page/charts.js draws it.
namespace aggsim::report {

Html chart(std::string_view title, std::string_view caption, const std::string& json);
// A JSON list, with no more digits than a chart can show.
std::string json_list(std::span<const double> numbers, int digits = 7);

struct TimeAxis {
  const Clock& clock;
  double end;   // Of the series, in clock units.
  double span;  // Of the axis.
  std::size_t points;
};
// The JSON of a level's chart.
std::string level_numbers(const Figures& figures, const Scale& scale, const TimeAxis& axis,
                          const coordinator::MeanSeries* mean = nullptr);

// A level's time series, or a tally's histogram. Empty if the run gathered neither.
Html chart_of(const Sample& sample, const RunStatistic& measure);
// The chart of the first of these that has one, or else of any statistic.
Html first_chart(const Sample& sample, std::initializer_list<std::string> names);

// The charts of all levels, and of all tallies, that fit in the given bytes.
Html level_charts(const Sample& sample, std::size_t bytes);
Html tally_charts(const Sample& sample, std::size_t bytes);

}  // namespace aggsim::report
