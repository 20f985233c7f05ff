#pragma once

#include <cstdint>
#include <string>

namespace aggsim::coordinator {

struct TcpAddress {
  std::string host;        // Empty for every address of this machine.
  std::uint16_t port = 0;  // 0 for any that is free.

  // Reads "node7:5000", "[::1]:0" or "*:5000". Throws Error, with the remedy.
  static TcpAddress parse(std::string_view text);

  // With a numeric host, or none if this machine's own name has only a loopback address. Throws Error.
  TcpAddress resolved() const;
  bool is_ipv6() const { return host.find(':') != std::string::npos; }
  // "tcp://[::1]:5000".
  std::string endpoint() const;
  // Whether the descriptor is a connection that came in at this port.
  bool accepted(int connection) const;
};

// The address of this machine that another is most likely to reach: the first that is not loopback.
std::string own_address();

}  // namespace aggsim::coordinator
