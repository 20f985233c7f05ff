#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

// Charts of a statistic through the scenarios, which need more than one. Each offers the statistic's other
// figures too, as far as they fit.
namespace aggsim::report {

// `bound` is a constraint's, and is drawn as a line.
Html chart_of(const Comparison& comparison, const Curve& curve, std::optional<double> bound = {});
Html curve_charts(const Comparison& comparison, std::size_t bytes);

}  // namespace aggsim::report
