#include "coordinator/transport/curve_authenticator.hpp"

#include <aggsim/error.hpp>
#include <array>
#include <vector>

#include "proto/wire/channel.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t key_bytes = 32;
using KeyText = std::array<char, 41>;

// The frames of a request, as ZeroMQ's RFC 27 orders them.
enum Frame : std::size_t { version, request_id, domain, address, identity, mechanism, client_key };

std::vector<std::string> next_request(zmq::socket_t& handler) {
  std::vector<std::string> frames;
  zmq::message_t frame;
  while (wire::uninterrupted([&] { return handler.recv(frame, zmq::recv_flags::dontwait); })) {
    frames.push_back(frame.to_string());
    if (!frame.more()) break;
  }
  return frames;
}

std::string key_in(const std::vector<std::string>& request) {
  if (request.size() <= client_key || request[mechanism] != "CURVE" ||
      request[client_key].size() != key_bytes)
    return "";
  KeyText text{};
  zmq_z85_encode(text.data(), reinterpret_cast<const std::uint8_t*>(request[client_key].data()), key_bytes);
  return text.data();
}

}  // namespace

KeyPair::KeyPair() {
  KeyText known{};
  KeyText secret{};
  if (zmq_curve_keypair(known.data(), secret.data()) != 0)
    throw Error("this ZeroMQ library has no CURVE, and aggsim uses no TCP without it; install one that has");
  public_key = known.data();
  secret_key = secret.data();
}

CurveAuthenticator::CurveAuthenticator(zmq::context_t& context) : handler(context, zmq::socket_type::rep) {
  handler.set(zmq::sockopt::linger, 0);
  handler.bind("inproc://zeromq.zap.01");
}

void CurveAuthenticator::guard(zmq::socket_t& socket) const {
  socket.set(zmq::sockopt::zap_domain, "aggsim");
  socket.set(zmq::sockopt::curve_server, true);
  socket.set(zmq::sockopt::curve_secretkey, server.secret_key);
}

void CurveAuthenticator::answer() {
  for (auto request = next_request(handler); !request.empty(); request = next_request(handler)) {
    const char* status = key_in(request) == hosts.public_key ? "200" : "400";
    const std::array<std::string, 6> reply{"1.0", request.at(request_id), status, "", "", ""};
    for (const std::string& frame : reply) {
      const auto flags = &frame == &reply.back() ? zmq::send_flags::none : zmq::send_flags::sndmore;
      wire::uninterrupted([&] { return handler.send(zmq::buffer(frame), flags); });
    }
  }
}

}  // namespace aggsim::coordinator
