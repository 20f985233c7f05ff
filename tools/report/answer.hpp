#pragma once

#include "tools/report/comparison.hpp"
#include "tools/report/html.hpp"

namespace aggsim::report {

// What the page begins with: one sentence, a few more, and a chart or two.
struct Answer {
  std::string headline;
  std::string detail;
  Html evidence;
  bool unreplicated = false;            // It is based on single runs, so it may be due to chance.
  std::optional<std::size_t> scenario;  // The one that it recommends.
  std::vector<std::string> others;      // Sentences on other scenarios.
  std::string advice;                   // On the warm-up.
};

// The figures that the answer is about: the goal's objective and constraints, or else a single one.
std::vector<Curve> key_curves_of(const Comparison& comparison);

Answer answer_of(const Sample& sample);
Answer answer_of(const Comparison& comparison, const std::vector<Curve>& key_curves, std::size_t table_bytes);

}  // namespace aggsim::report
