#include "proto/wire/liveness_monitor.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>

#include <algorithm>
#include <zmq.hpp>

namespace aggsim::wire {

using namespace std::chrono_literals;

LinkState state_of_link(int connection) {
  tcp_info info{};
  socklen_t size = sizeof info;
  if (getsockopt(connection, IPPROTO_TCP, TCP_INFO, &info, &size) != 0) return {};
  // A peer whose buffer is full is sent only probes, and each answer sets their count back to 0.
  return {
      .since_data = std::chrono::milliseconds(info.tcpi_last_data_recv),
      .since_acknowledgement = std::chrono::milliseconds(info.tcpi_last_ack_recv),
      .owes_acknowledgement = info.tcpi_unacked > 0 || info.tcpi_probes > 1,
      .is_in_long_message = info.tcpi_unacked > 1 || (info.tcpi_unacked > 0 && info.tcpi_notsent_bytes > 0),
      .round_trip = std::chrono::microseconds(info.tcpi_min_rtt),
      .bytes_received = info.tcpi_bytes_received};
}

LivenessMonitor::LivenessMonitor(double seconds) : limit(static_cast<std::int64_t>(1000 * seconds)) {}

std::chrono::milliseconds LivenessMonitor::interval() const { return std::clamp(limit / 10, 100ms, 1000ms); }

void LivenessMonitor::send_heartbeats(zmq::socket_t& socket) const {
  socket.set(zmq::sockopt::heartbeat_ivl, static_cast<int>(interval().count()));
  socket.set(zmq::sockopt::heartbeat_timeout, 0);
}

void LivenessMonitor::tick() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_tick > limit / 2) awake_since = now;
  last_tick = now;
}

bool LivenessMonitor::process_is_silent(int connection) const {
  if (!timeout_elapsed()) return false;
  const LinkState link = state_of_link(connection);
  // A heartbeat queues behind a long message, so TCP acknowledgements of that message count as an answer.
  return link.since_data > limit && (link.since_acknowledgement > limit || !link.is_in_long_message);
}

bool LivenessMonitor::machine_is_silent(int connection) const {
  if (!timeout_elapsed()) return false;
  const LinkState link = state_of_link(connection);
  return link.owes_acknowledgement && std::min(link.since_data, link.since_acknowledgement) > limit;
}

}  // namespace aggsim::wire
