#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

// Each is at most about the given bytes, and empty if it would have no row.
namespace aggsim::report {

// What is busiest, and how long its queue is.
Html load_table(const Sample& sample, std::size_t bytes);
// Every figure of a run, after a summary of each array.
Html figure_tables(const Sample& sample, std::size_t bytes);
// Each figure's estimate in each scenario, and its paired difference from the first.
Html estimate_tables(const Comparison& comparison, std::size_t bytes);
// Which processes worked and whom they waited for, and which aggregates took the time.
Html machine_tables(const coordinator::RunResult& run, std::size_t bytes);

}  // namespace aggsim::report
