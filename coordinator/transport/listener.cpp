#include "coordinator/transport/listener.hpp"

#include <sys/socket.h>

#include <aggsim/error.hpp>

namespace aggsim::coordinator {
namespace {

// Every host may dial at once, and none dials twice.
constexpr int backlog = 4096;
constexpr int linger_ms = 200;
constexpr std::size_t most_unknown_connections = 128;
constexpr std::uint64_t most_bytes_of_stranger = 16 << 20;

}  // namespace

int Listener::Incoming::connection() { return frame.get(ZMQ_SRCFD); }

std::string Listener::Incoming::origin() {
  constexpr std::string_view mapped = "::ffff:";
  const std::string address = frame.gets("Peer-Address");
  return address.starts_with(mapped) ? address.substr(mapped.size()) : address;
}

Listener::Listener(const std::string& private_folder)
    : bound("ipc://" + private_folder + "/socket"),
      socket(context, zmq::socket_type::router),
      monitor(wire::monitor_of(context, socket, ZMQ_EVENT_ACCEPTED | ZMQ_EVENT_DISCONNECTED)) {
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

// ZeroMQ gives each endpoint the options in force when it was bound, so the local one stays plain.
void Listener::open_port(const TcpAddress& wanted, const wire::LivenessMonitor& liveness) {
  TcpAddress address = wanted.resolved();
  if (!tcp_authenticator) tcp_authenticator.emplace(context);
  tcp_authenticator->guard(socket);
  liveness.send_heartbeats(socket);
  socket.set(zmq::sockopt::ipv6, address.host.empty() || address.is_ipv6());
  try {
    socket.bind(address.endpoint());
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen at " + wanted.endpoint() + ": " + error.what() +
                "; give --listen an address of this machine and a free port, or port 0");
  }
  const std::string endpoint = socket.get(zmq::sockopt::last_endpoint);
  address.port = static_cast<std::uint16_t>(std::stoi(endpoint.substr(endpoint.rfind(':') + 1)));
  tcp_address = address;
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
  if (tcp_authenticator) tcp_authenticator->answer();
  while (const std::optional<wire::SocketEvent> event =
             wire::next_event(monitor, zmq::recv_flags::dontwait)) {
    std::erase(unknown_connections, event->value);
    if (event->kind == ZMQ_EVENT_DISCONNECTED) return event->value;
    if (tcp_authenticator && tcp_address.accepted(event->value)) unknown_connections.push_back(event->value);
  }
  return std::nullopt;
}

void Listener::close_unknown_connections(std::size_t expected) {
  std::size_t left = unknown_connections.size();
  std::erase_if(unknown_connections, [&](int connection) {
    const bool in_the_way = left-- > expected + most_unknown_connections ||
                            wire::state_of_link(connection).bytes_received > most_bytes_of_stranger;
    // ZeroMQ may just have closed it, and the number gone to something else.
    if (in_the_way && tcp_address.accepted(connection)) shutdown(connection, SHUT_RDWR);
    return in_the_way;
  });
}

}  // namespace aggsim::coordinator
