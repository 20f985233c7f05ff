#pragma once

#include <map>

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// What a folder's results.json says of how its results came about.
struct SavedResults {
  std::string command;
  std::string ended;
  std::string error;
  std::map<std::string, std::string> sources;
  std::vector<std::uint64_t> digests;  // Of each scenario. Release 0.1.0 wrote none.
  Design design;
  // For each scenario of an experiment.
  std::vector<std::uint64_t> replications;
  std::vector<std::vector<FailedReplication>> failures;
};

// Throws Error if the folder has no such file.
SavedResults read_saved_results(const std::string& folder);

}  // namespace aggsim::coordinator
