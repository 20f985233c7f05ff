#pragma once

#include <chrono>
#include <string>

#include "coordinator/launch/scratch.hpp"

namespace aggsim::report {

// Lays graphs out with `dot`. All of them together have one time limit.
class Graphviz {
 public:
  // Throws Error, with the remedy, if dot is not installed.
  Graphviz();

  // An <svg> element: from left to right, or from the top down where that fits a page better. Throws Error.
  std::string draw(const std::string& graph);

 private:
  std::string run(const char* direction);

  std::string program;
  coordinator::Scratch scratch;
  std::chrono::steady_clock::time_point deadline;
};

}  // namespace aggsim::report
