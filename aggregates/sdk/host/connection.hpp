#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "proto/wire/channel.hpp"
#include "proto/wire/invitation.hpp"
#include "proto/wire/vigil.hpp"

namespace aggsim::host {

using wire::Invitation;

// From the environment or the ticket that it names, and from `--connect`. Other arguments are the
// program's own. Throws Error.
Invitation find_invitation(int argc, char** argv);

// A host's line to its coordinator. If that is lost, `receive` throws Error. If the host is too busy to
// get there, the process is ended.
class Connection {
 public:
  // Throws Error.
  explicit Connection(const Invitation& invitation);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // See Channel::seal.
  void send(v1::Envelope& envelope, std::string_view rest = {});
  void receive(v1::Envelope& envelope);

 private:
  void dial(const Invitation& invitation);
  void secure(const Invitation& invitation);
  void await_handshake();
  void watch();
  bool closes_within(std::chrono::milliseconds time);
  [[noreturn]] void lost() const;

  std::string address;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t monitor;
  wire::Channel channel;
  wire::Vigil vigil;
  int tcp_connection = -1;
  std::mutex guard;
  std::condition_variable changed;
  bool closing = false;
  std::thread watchdog;
};

}  // namespace aggsim::host
