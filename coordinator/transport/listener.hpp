#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/transport/address.hpp"
#include "coordinator/transport/curve_authenticator.hpp"
#include "proto/wire/channel.hpp"
#include "proto/wire/liveness_monitor.hpp"

namespace aggsim::coordinator {

// The one ROUTER socket, which every host dials.
class Listener {
 public:
  struct Incoming {
    std::string peer;  // Names the connection, for `send`.
    zmq::message_t frame;
    bool whole = true;  // False if further frames followed, which the protocol does not allow.

    // The number that `closed` gives for this connection. A later one may have it again.
    int connection();
    // The sender's numeric address, for one that came by TCP.
    std::string origin();
  };

  // Binds a socket in `private_folder`.
  explicit Listener(const std::string& private_folder);
  ~Listener() { wire::stop_monitor(socket); }

  const std::string& address() const { return bound; }

  // Listens on TCP as well, with new keys. Throws Error.
  void open_port(const TcpAddress& wanted, const wire::LivenessMonitor& liveness);
  // Null until then.
  const CurveAuthenticator* authenticator() const {
    return tcp_authenticator ? &*tcp_authenticator : nullptr;
  }
  // As bound: its host is numeric, or empty for every address of this machine.
  const TcpAddress& port() const { return tcp_address; }

  // One of these becomes readable when `receive` or `closed`, having last given nothing, has more.
  int message_descriptor() const;
  int event_descriptor() const;

  // None of these waits.
  bool receive(Incoming& incoming);
  // False if the peer is gone.
  bool send(const std::string& peer, zmq::message_t frame);
  // A connection that has closed. This also answers for the authenticator.
  std::optional<int> closed();

  // A TCP connection counts as unknown until this is called for it.
  void admit(int connection) { std::erase(unknown_connections, connection); }
  // Cuts off those that could use up memory or descriptors: any that has sent far more than a Hello, and
  // the oldest if there are many more than `expected`. To be called often, just after `closed`.
  void close_unknown_connections(std::size_t expected);

 private:
  std::string bound;
  zmq::context_t context;
  std::optional<CurveAuthenticator> tcp_authenticator;
  zmq::socket_t socket;
  zmq::socket_t monitor;
  TcpAddress tcp_address;
  std::deque<int> unknown_connections;  // The oldest first.
};

}  // namespace aggsim::coordinator
