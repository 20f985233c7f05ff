#pragma once

#include <string>
#include <vector>

namespace aggsim::wire {

// Where a host connects, and as whom: the values of the variables that channel.hpp names.
struct Invitation {
  std::string address;  // Empty if this process was not started for a run.
  std::string host;
  std::string token;
  std::string server_key;
  std::string public_key;
  std::string secret_key;
  std::string link_timeout;

  static Invitation from_environment();
  // Throws Error, with the remedy, for a file that is no ticket.
  static Invitation from_ticket(const std::string& path);

  // "NAME=value" for each variable, empty ones too, so that none is inherited from another run.
  std::vector<std::string> variables() const;
  // Writes a file that only its owner can read. Throws Error.
  void save_ticket(const std::string& path) const;
};

}  // namespace aggsim::wire
