#pragma once

#include <filesystem>

namespace aggsim::fmu {

// A new, private folder. It is removed with this object, or soon after the process has died.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  // Absolute.
  const std::filesystem::path& path() const { return place; }

 private:
  std::filesystem::path place;
};

}  // namespace aggsim::fmu
