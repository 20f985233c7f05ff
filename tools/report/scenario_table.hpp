#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

namespace aggsim::report {

// The table beside the answer: each scenario with the first of the `key_curves`, and then with the goal's
// constraints, or else with its trade-offs. `chosen` is marked, and in a long table it comes first.
Html scenario_table(const Comparison& comparison, const std::vector<Curve>& key_curves,
                    std::optional<std::size_t> chosen, std::size_t bytes);

}  // namespace aggsim::report
