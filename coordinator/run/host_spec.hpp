#pragma once

#include <aggsim/error.hpp>
#include <aggsim/time.hpp>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/sync/wiring.hpp"

namespace aggsim::coordinator {

// The executable of the standard types.
inline constexpr const char* standard_host = "aggsim-host";

// A process that a run needs.
struct HostSpec {
  std::string name;  // Unique in the run.
  std::vector<std::string> command;
  std::string folder;
  std::string machine;  // Empty for this one.
  bool attach = false;

  friend auto operator<=>(const HostSpec&, const HostSpec&) = default;
};

// How hosts are started and watched.
struct LaunchOptions {
  double connect_seconds = 30;  // From a host's start to its Hello.
};

// A host has died, broken the protocol, or sent a Failure.
struct HostFault : Error {
  HostFault(HostId which, const std::string& what) : Error(what), host(which) {}

  HostId host;
  // Whether the text is the host's own. If not, it follows the host's name: "exited with status 3".
  bool reported = false;
  std::string aggregate;
  std::optional<Tag> tag;
  std::vector<std::string> restless;
  std::optional<std::uint32_t> sender;  // The rank of the aggregate whose signal it could not parse.
  std::string last_output;              // Lines, each beginning with a line break.
};

}  // namespace aggsim::coordinator
