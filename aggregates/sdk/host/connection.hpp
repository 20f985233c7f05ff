#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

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

  // See Channel::encode.
  void send(v1::Envelope& envelope, std::string_view rest = {});
  void receive(v1::Envelope& envelope);

 private:
  void connect(const ConnectionInfo& info);
  void enable_curve(const ConnectionInfo& info);
  void await_handshake();
  void watch();
  bool closes_within(std::chrono::milliseconds time);
  [[noreturn]] void lost() const;

  std::string address;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t monitor;
  wire::Channel channel;
  wire::LivenessMonitor liveness;
  int tcp_connection = -1;
  std::mutex guard;
  std::condition_variable changed;
  bool closing = false;
  std::thread watchdog;
};

}  // namespace aggsim::host
