#include "coordinator/transport/listener.hpp"

#include <aggsim/error.hpp>

namespace aggsim::coordinator {
namespace {

// Every host may dial at once, and none dials twice.
constexpr int backlog = 4096;
constexpr int linger_ms = 200;

}  // namespace

int Listener::Incoming::connection() { return frame.get(ZMQ_SRCFD); }

Listener::Listener(const std::string& private_folder)
    : bound("ipc://" + private_folder + "/socket"),
      socket(context, zmq::socket_type::router),
      monitor(wire::monitor_of(context, socket, ZMQ_EVENT_DISCONNECTED)) {
  socket.set(zmq::sockopt::router_mandatory, true);
  // Budgets bound what is in flight.
  socket.set(zmq::sockopt::rcvhwm, 0);
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::linger, linger_ms);
  socket.set(zmq::sockopt::backlog, backlog);
  socket.set(zmq::sockopt::maxmsgsize, wire::max_message_bytes);
  try {
    socket.bind(bound);
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen at " + bound + ": " + error.what());
  }
}

int Listener::message_descriptor() const { return socket.get(zmq::sockopt::fd); }

int Listener::event_descriptor() const { return monitor.get(zmq::sockopt::fd); }

bool Listener::receive(Incoming& incoming) {
  const auto take = [&](zmq::message_t& frame) {
    return wire::uninterrupted([&] { return socket.recv(frame, zmq::recv_flags::dontwait); }).has_value();
  };
  zmq::message_t part;
  if (!take(part)) return false;
  incoming.peer.assign(part.data<char>(), part.size());
  take(incoming.frame);
  incoming.whole = !incoming.frame.more();
  for (bool more = !incoming.whole; more && take(part);) more = part.more();
  return true;
}

bool Listener::send(const std::string& peer, zmq::message_t frame) {
  try {
    wire::uninterrupted(
        [&] { return socket.send(zmq::buffer(peer), zmq::send_flags::sndmore | zmq::send_flags::dontwait); });
    return wire::uninterrupted([&] { return socket.send(frame, zmq::send_flags::dontwait); }).has_value();
  } catch (const zmq::error_t& error) {
    if (error.num() != EHOSTUNREACH) throw;
    return false;
  }
}

std::optional<int> Listener::closed() {
  const std::optional<wire::SocketEvent> event = wire::next_event(monitor, zmq::recv_flags::dontwait);
  return event ? std::optional<int>(event->value) : std::nullopt;
}

}  // namespace aggsim::coordinator
