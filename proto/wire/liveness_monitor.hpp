#pragma once

#include <chrono>
#include <cstdint>

namespace zmq {
class socket_t;
}

namespace aggsim::wire {

inline constexpr double default_link_seconds = 10;

// From TCP_INFO. Every field is zero if the descriptor is not a TCP connection.
struct LinkState {
  std::chrono::milliseconds since_data{};
  std::chrono::milliseconds since_acknowledgement{};
  bool owes_acknowledgement = false;
  bool is_in_long_message = false;         // More than a heartbeat is on its way.
  std::chrono::microseconds round_trip{};  // The shortest seen.
  std::uint64_t bytes_received = 0;
};
LinkState state_of_link(int connection);

// Detects that the peer of a TCP connection is gone. ZeroMQ's I/O thread sends and answers heartbeats, so a
// busy host still responds. ZeroMQ's own heartbeat timeout is not used: it would disconnect a process that is
// stopped in a debugger, or one whose long message is still in transit.
class LivenessMonitor {
 public:
  explicit LivenessMonitor(double seconds);

  // Before the socket binds or connects.
  void send_heartbeats(zmq::socket_t& socket) const;
  std::chrono::milliseconds interval() const;

  // Call before each round of checks, and at least once an `interval`. Time during which this process was
  // itself stalled does not count towards the timeout.
  void tick();
  bool process_is_silent(int connection) const;
  // A stopped process is silent, but its machine still acknowledges what it is sent.
  bool machine_is_silent(int connection) const;
  // Whether a whole timeout has passed since this process was last stalled.
  bool timeout_elapsed() const { return last_tick - awake_since > limit; }

 private:
  std::chrono::milliseconds limit;
  std::chrono::steady_clock::time_point last_tick = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point awake_since = last_tick;
};

}  // namespace aggsim::wire
