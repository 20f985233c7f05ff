#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

namespace aggsim::report {

// The table beside the answer: each scenario with the first of the `leads`, and then with the goal's
// constraints, or else with what it cost. `chosen` is marked, and in a long table it comes first.
Html scenario_table(const Comparison& comparison, const std::vector<Curve>& leads,
                    std::optional<std::size_t> chosen, std::size_t bytes);

}  // namespace aggsim::report
