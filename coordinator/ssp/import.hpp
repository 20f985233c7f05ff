#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "coordinator/launch/scratch.hpp"
#include "coordinator/model/translation.hpp"

namespace aggsim::coordinator::ssp {

// An SSP system as model files beside their FMUs, in a private folder that goes with this object.
struct ImportedSystem : Translation {
  Scratch scratch;
  std::vector<std::string> files;  // Their names in that folder.
  bool has_stop_time = false;
  Place experiment;  // Where a stopTime belongs.
};

// Whether the path ends in .ssp or .ssd.
bool is_system_file(const std::string& path);

// Null after a mistake. Throws Interrupted.
std::shared_ptr<const ImportedSystem> import_system(const std::string& path, const std::stop_token& stop,
                                                    Mistakes& mistakes);

}  // namespace aggsim::coordinator::ssp
