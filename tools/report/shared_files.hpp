#pragma once

#include <string>
#include <string_view>

// The files of page/ that the report and the live page both use.
namespace aggsim::report {

std::string_view style_sheet();
std::string_view chart_library();
// They define `drawing`, `timeCharts` and `timeline`.
std::string time_chart_scripts();

}  // namespace aggsim::report
