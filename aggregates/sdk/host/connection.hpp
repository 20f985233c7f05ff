#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "aggregates/sdk/host/host_segment.hpp"
#include "proto/wire/channel.hpp"
#include "proto/wire/connection_info.hpp"
#include "proto/wire/liveness_monitor.hpp"

namespace aggsim::host {

using wire::ConnectionInfo;

// From the environment or the ticket that it names, and from `--connect`. Other arguments are the
// program's own. Throws Error.
ConnectionInfo find_connection_info(int argc, char** argv);

// A host's connection to its coordinator. If it is lost, `receive` throws Error. If the host is too busy to
// call `receive`, a watchdog thread ends the process.
class Connection {
 public:
  // Throws Error.
  explicit Connection(const ConnectionInfo& info);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  bool has_segment() const { return segment != nullptr; }

  // See Channel::number.
  void send(v1::Envelope& envelope, std::string_view rest = {});
  void send(const Report& report);
  // True if the message is an Advance, which is then in `window`. Any other is in `envelope`.
  bool receive(v1::Envelope& envelope, Advance& window);

 private:
  void connect(const ConnectionInfo& info);
  void enable_curve(const ConnectionInfo& info);
  void await_handshake();
  void send_frame(zmq::message_t frame);
  std::string_view next_message(zmq::message_t& frame);
  void watch();
  bool closes_within(std::chrono::milliseconds time);
  [[noreturn]] void lost() const;

  std::string address;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t monitor;
  wire::Channel channel;
  std::unique_ptr<HostSegment> segment;
  wire::LivenessMonitor liveness;
  int tcp_connection = -1;
  std::mutex guard;
  std::condition_variable changed;
  bool closing = false;
  std::thread watchdog;
};

}  // namespace aggsim::host
