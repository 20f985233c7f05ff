#pragma once

#include <map>
#include <string>
#include <vector>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator {

// Model files that were written from a file of another format, and are loaded in its place.
struct Translation {
  static constexpr const char* top_file = "model.yaml";

  std::string folder;  // Canonical. Empty where the files are taken from saved results.
  // For each file's name, the place in the original of each of its lines.
  std::map<std::string, std::vector<Place>> origins;
  std::vector<std::string> originals;  // The files that it was made from.
  std::vector<std::string> warnings;
};

}  // namespace aggsim::coordinator
