#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/wire/channel.hpp"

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
  };

  // Binds a socket in `private_folder`.
  explicit Listener(const std::string& private_folder);

  const std::string& address() const { return bound; }
  // One of these becomes readable when `receive` or `closed`, having last given nothing, has more.
  int message_descriptor() const;
  int event_descriptor() const;

  // None of these waits.
  bool receive(Incoming& incoming);
  // False if the peer is gone.
  bool send(const std::string& peer, zmq::message_t frame);
  // A connection that has closed.
  std::optional<int> closed();

 private:
  std::string bound;
  zmq::context_t context;
  zmq::socket_t socket;
  zmq::socket_t monitor;
};

}  // namespace aggsim::coordinator
