#pragma once

#include "tools/report/comparison.hpp"

namespace aggsim::report {

// What the page begins with: one sentence, a few more, and one chart.
struct Answer {
  std::string headline;
  std::string detail;
  Html evidence;
  bool unreplicated = false;  // It rests on single runs, so chance may have a part in it.
};

Answer answer_of(const Sample& sample);
// `first` is the first scenario that has a sample, if one does.
Answer answer_of(const Comparison& comparison, const Sample* first, std::size_t table_bytes);

}  // namespace aggsim::report
