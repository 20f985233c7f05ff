#pragma once

#include <string>
#include <vector>

#include "coordinator/results/result.hpp"

// What the history of a level shows.
namespace aggsim::coordinator {

using Series = std::vector<Figures::Stretch>;

// The part of a series between two times, with neighbours joined that begin in the same one of so many equal
// `parts`. Extremes are kept. A stretch longer than a part stays alone, so there are at most twice as many.
Series coarsen(const Series& series, double from, double to, std::size_t parts);

// "length", of "shop.server.length".
std::string_view last_word(std::string_view statistic);

// The queues that rise further and more steadily than chance can explain, the fastest first. It needs trends,
// or else series.
// docs/report.md gives the test.
std::vector<GrowingQueue> growing_queues(const RunResult& result);

// Keeps those in the result, with a warning for each of the first few, and drops the trends.
void warn_of_growth(RunResult& result);

// One warning, if any series of those runs had more changes than rows. The report's charts show that
// themselves.
std::vector<std::string> thinning_warnings(const std::vector<const RunResult*>& runs);

}  // namespace aggsim::coordinator
