#pragma once

#include <string>
#include <zmq.hpp>

namespace aggsim::coordinator {

// CURVE keys in Z85, new with each object.
struct KeyPair {
  KeyPair();

  std::string public_key;
  std::string secret_key;
};

// The keys of one run, and the ZAP handler that admits only its hosts' key. Without a handler, CURVE would
// admit anyone who knows the coordinator's public key.
class CurveAuthenticator {
 public:
  explicit CurveAuthenticator(zmq::context_t& context);

  // Makes what the socket binds from now on pass through this authenticator.
  void guard(zmq::socket_t& socket) const;
  const std::string& server_key() const { return server.public_key; }
  const KeyPair& host_keys() const { return hosts; }

  // Becomes readable when `answer` has more to do.
  int descriptor() const { return handler.get(zmq::sockopt::fd); }
  // Decides on every handshake that waits.
  void answer();

 private:
  KeyPair server;
  KeyPair hosts;
  zmq::socket_t handler;
};

}  // namespace aggsim::coordinator
