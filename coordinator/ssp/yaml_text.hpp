#pragma once

#include <string>
#include <vector>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator::ssp {

// A model file, written line by line so that each line knows where it came from.
struct YamlText {
  void add(int depth, const std::string& line, const Place& origin);

  std::string text;
  std::vector<Place> origins;
};

// A key or a value that a model file reads as exactly that text, also inside [ ] and { }.
std::string yaml_scalar(const std::string& text);

}  // namespace aggsim::coordinator::ssp
