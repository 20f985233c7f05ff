#include "tools/report/shared_files.hpp"

namespace aggsim::report {

std::string_view style_sheet() {
  return
#include "style.css.inc"
      ;
}

std::string_view chart_library() {
  return
#include "chart.min.js.inc"
      ;
}

std::string time_chart_scripts() {
  return
#include "drawing.js.inc"
#include "time_charts.js.inc"
#include "timeline.js.inc"
      ;
}

}  // namespace aggsim::report
