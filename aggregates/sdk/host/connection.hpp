#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "proto/wire/channel.hpp"

namespace aggsim::host {

// Where a host connects, and as whom.
struct Invitation {
  std::string address;  // Empty if this process was not started for a run.
  std::string host;
  std::string token;
};

// From the environment, or from `--connect`. Other arguments are the program's own.
Invitation find_invitation(int argc, char** argv);

// A host's line to its coordinator. If that is lost, `receive` throws Error. If the host is too busy to
// get there, the process is ended.
class Connection {
 public:
  explicit Connection(const Invitation& invitation);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // See Channel::seal.
  void send(v1::Envelope& envelope, std::string_view rest = {});
  void receive(v1::Envelope& envelope);

 private:
  void watch();
  bool closes_within(std::chrono::milliseconds time);
  [[noreturn]] void lost() const;

  std::string address;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t monitor;
  wire::Channel channel;
  std::mutex guard;
  std::condition_variable changed;
  bool closing = false;
  std::thread watchdog;
};

}  // namespace aggsim::host
