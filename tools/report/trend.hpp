#pragma once

#include "tools/report/answer.hpp"

namespace aggsim::report {

// Describes in words how one figure varies across the scenarios.
Answer describe_trend(const Comparison& comparison, const Curve& curve);

// "b and c make no clear difference."; empty for no parameters.
std::string describe_no_effect(const coordinator::ExperimentResult& experiment,
                               const std::vector<std::size_t>& parameters);

}  // namespace aggsim::report
