#pragma once

#include <string>
#include <vector>

namespace aggsim::wire {

// How a host learns where to connect, and as whom.
inline constexpr const char* address_variable = "AGGSIM_CONNECT";
inline constexpr const char* host_variable = "AGGSIM_HOST";
inline constexpr const char* token_variable = "AGGSIM_TOKEN";
// For a tcp:// address, which always uses CURVE: the coordinator's public key, and the host's own pair, as
// 40 characters of Z85 each. They are empty for an ipc:// address. An IPv6 address stands in brackets.
inline constexpr const char* server_key_variable = "AGGSIM_SERVER_KEY";
inline constexpr const char* public_key_variable = "AGGSIM_PUBLIC_KEY";
inline constexpr const char* secret_key_variable = "AGGSIM_SECRET_KEY";
// The seconds after which a silent TCP link counts as cut. A host may ignore it: ZeroMQ itself answers the
// coordinator's heartbeats.
inline constexpr const char* link_timeout_variable = "AGGSIM_LINK_TIMEOUT";
// A ticket is a file with a line NAME=value for each variable above. `aggsim attach TICKET -- COMMAND` puts
// them in the command's environment, so no host need read one. The SDK's hosts read the one that this names.
inline constexpr const char* ticket_variable = "AGGSIM_TICKET";
// For a host on the coordinator's machine: a private folder that is removed however the run ends.
inline constexpr const char* scratch_variable = "AGGSIM_SCRATCH";
// For such a host, if it may use shared memory: the paths of its segment, and of the pipe that wakes the
// coordinator. Otherwise they are empty.
inline constexpr const char* segment_variable = "AGGSIM_SEGMENT";
inline constexpr const char* notify_variable = "AGGSIM_NOTIFY";

// Where a host connects, and as whom: the values of the variables that a ticket has.
struct ConnectionInfo {
  std::string address;  // Empty if this process was not started for a run.
  std::string host;
  std::string token;
  std::string server_key;
  std::string public_key;
  std::string secret_key;
  std::string link_timeout;

  static ConnectionInfo from_environment();
  // Throws Error, with the remedy, for a file that is not a ticket.
  static ConnectionInfo from_ticket(const std::string& path);

  // "NAME=value" for each variable, empty ones too, so that none is inherited from another run.
  std::vector<std::string> variables() const;
  // Writes a file that only its owner can read. Throws Error.
  void save_ticket(const std::string& path) const;
};

}  // namespace aggsim::wire
