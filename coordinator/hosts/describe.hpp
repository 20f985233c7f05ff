#pragma once

#include <string>
#include <vector>

#include "coordinator/hosts/host_spec.hpp"

namespace aggsim::coordinator {

// What `aggsim describe` prints: starts the command and puts its Hello into words. With an empty `type`
// it lists them all, or describes the only one. Throws UnknownType, or Error if the command fails.
std::string describe_types(const std::vector<std::string>& command, const std::string& type,
                           const LaunchOptions& launch);

// The same for an FMU, which the standard host reads. Throws UnknownType if the file is no FMU that can be
// used.
std::string describe_fmu(const std::string& host, const std::string& file);

struct UnknownType : Error {
  using Error::Error;
};

}  // namespace aggsim::coordinator
