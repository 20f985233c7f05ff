#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

// The effect of each parameter on a figure. docs/decisions.md gives the methods.
namespace aggsim::report {

// The parameters with no significant effect on it, judged by scenarios that differ only in that parameter.
std::vector<std::size_t> parameters_without_effect(const Comparison& comparison, const Curve& curve);

// The parameters by the size of their effect. Empty unless three or more numeric ones vary.
Html effect_table(const Comparison& comparison, const Curve& curve, std::size_t bytes);

}  // namespace aggsim::report
