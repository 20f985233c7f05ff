#pragma once

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::report {

// The number in a parameter's value, if it is a plain one.
std::optional<double> number_in(const std::string& text);

// Where each scenario stands in a chart. In a full grid, one parameter runs along the axis, and each
// combination of the others is a line. In any other design, the scenarios stand side by side.
struct Layout {
  struct Line {
    std::string label;
    std::vector<std::size_t> scenarios;  // One for each of `steps`.
  };

  explicit Layout(const coordinator::ExperimentResult& experiment);

  bool is_grid = false;
  std::string axis = "scenario";
  std::vector<std::string> steps;
  bool is_numeric = true;
  std::vector<Line> lines;
};

// The scenarios, in sets whose members differ in that parameter alone.
std::vector<std::vector<std::size_t>> differing_only_in(const coordinator::ExperimentResult& experiment,
                                                        std::size_t parameter);

// "a=1, c=3": the scenario's values of all parameters but those.
std::string label_without(const coordinator::ExperimentResult& experiment, std::size_t scenario,
                          const std::vector<std::size_t>& left_out);

}  // namespace aggsim::report
