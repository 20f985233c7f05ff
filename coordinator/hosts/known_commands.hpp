#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace aggsim::coordinator {

// What a command's hosts have said about the aggregates that they can take in.
struct CommandFacts {
  // Whether a Python script can share a process with others.
  enum class Sharing {
    presumed,
    doubted,  // It or another script took such a process over, so each is first asked alone.
    refused,
  };

  std::vector<std::string> interpreter;  // Empty unless it is a Python script.
  Sharing sharing = Sharing::presumed;
  bool serves_groups = true;
  std::optional<bool> serves_standard_types;

  friend bool operator==(const CommandFacts&, const CommandFacts&) = default;
};

// By command, machine and environment.
using KnownCommands = std::map<std::tuple<std::vector<std::string>, std::string, std::vector<std::string>>,
                               CommandFacts, std::less<>>;

}  // namespace aggsim::coordinator
