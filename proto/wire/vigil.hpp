#pragma once

#include <chrono>
#include <cstdint>

namespace zmq {
class socket_t;
}

namespace aggsim::wire {

inline constexpr double default_link_seconds = 10;

// What the kernel knows of a TCP connection. All is zero for a descriptor that is none.
struct LinkState {
  std::chrono::milliseconds since_data{};
  std::chrono::milliseconds since_acknowledgement{};
  bool owes_acknowledgement = false;
  std::chrono::microseconds round_trip{};  // The shortest seen.
  std::uint64_t bytes_received = 0;
};
LinkState state_of_link(int connection);

// Judges whether the far end of a TCP connection is still there. ZeroMQ's own thread sends the heartbeats
// and answers them, so a busy host is heard. Its verdict is not used: it would cut off a process that is
// held in a debugger, and one whose long message is still on its way.
class Vigil {
 public:
  explicit Vigil(double seconds);

  // Before the socket binds or connects.
  void send_heartbeats(zmq::socket_t& socket) const;
  std::chrono::milliseconds interval() const;

  // Before each round of questions, at least once an `interval`. Time for which this side was itself held
  // up counts against no one.
  void look();
  bool process_is_silent(int connection) const;
  // A stopped process is silent, but its machine still acknowledges what it is sent.
  bool machine_is_silent(int connection) const;
  // Whether the whole time has passed under its eyes.
  bool has_waited() const { return last_look - awake_since > limit; }

 private:
  std::chrono::milliseconds limit;
  std::chrono::steady_clock::time_point last_look = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point awake_since = last_look;
};

}  // namespace aggsim::wire
