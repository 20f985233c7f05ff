#pragma once

#include "tools/report/sample.hpp"

namespace aggsim::report {

// A few sentences that suggest a longer warm-up, by MSER-5, if the start still biases a leading level; or
// else nothing. `lead` is the statistic that the answer is about. docs/report.md gives the test.
std::string warmup_advice(const Sample& sample, std::string_view lead);

}  // namespace aggsim::report
