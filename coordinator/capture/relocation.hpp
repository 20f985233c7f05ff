#pragma once

#include <filesystem>

#include "coordinator/capture/capture.hpp"
#include "coordinator/launch/spawn.hpp"

namespace aggsim::coordinator::ssp {
struct ImportedSystem;
}

namespace aggsim::coordinator::capture {

// Finds the files that a capture names, which may have moved since, with it or without it.
class Relocation {
 public:
  // `model_folder` is where the model's files are now; if empty, it is sought. An SSP system is unpacked
  // again, for as long as this object lives. Throws Refused or Interrupted.
  Relocation(const Capture& replayed, const std::string& model_folder, const EngineContext& context);

  // The captured ones, with today's paths. The command's first word has yet to be sought.
  Command command() const;
  v1::Setup setup() const;

 private:
  std::filesystem::path find_model_folder() const;
  std::string moved(const std::string& path) const;
  void move_paths(v1::Setting& setting) const;

  const Capture& capture;
  std::shared_ptr<const ssp::ImportedSystem> system;
  std::filesystem::path folder;  // In place of the captured working folder.
};

}  // namespace aggsim::coordinator::capture
