#pragma once

#include <string>

#include "coordinator/experiment/estimates.hpp"

// report.html: one page that works offline, and stays under 5 MB whatever the size of the results.
namespace aggsim::report {

// The run may have failed or been interrupted. Its charts need RunOptions::series_rows. `command` repeats it.
std::string render_report(const coordinator::Model& model, const coordinator::RunResult& result,
                          const std::string& command);

std::string render_report(const coordinator::ExperimentResult& experiment);

}  // namespace aggsim::report
