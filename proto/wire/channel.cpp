#include "proto/wire/channel.hpp"

#include <fmt/format.h>
#include <sys/socket.h>

#include <aggsim/error.hpp>
#include <cstring>

namespace aggsim::wire {
namespace {

std::string name_of_body(v1::Envelope::BodyCase body) {
  const auto* field = v1::Envelope::descriptor()->FindFieldByNumber(body);
  return field != nullptr ? field->message_type()->name() : "an empty envelope";
}

}  // namespace

std::uint64_t Channel::count(std::size_t size, v1::Envelope::BodyCase body) {
  if (size > max_message_bytes) {
    throw Error(fmt::format("a {} message of {} MiB passes the limit of {} MiB", name_of_body(body),
                            size >> 20, max_message_bytes >> 20));
  }
  return ++sent;
}

void Channel::decode(std::string_view bytes, v1::Envelope& envelope) {
  if (!envelope.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Error("it is not an aggsim.v1.Envelope");
  }
  if (envelope.number() != ++received) {
    throw Error(fmt::format("it has the number {} where {} was due", envelope.number(), received));
  }
}

void enlarge_send_buffer(int connection) {
  constexpr int bytes = 1 << 20;
  int family = 0;
  socklen_t size = sizeof family;
  if (getsockopt(connection, SOL_SOCKET, SO_DOMAIN, &family, &size) != 0 || family != AF_UNIX) return;
  setsockopt(connection, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}

std::string name_of(const v1::Envelope& envelope) { return name_of_body(envelope.body_case()); }

std::optional<SocketEvent> next_event(zmq::socket_t& monitor, zmq::recv_flags flags) {
  zmq::message_t frame;
  if (!uninterrupted([&] { return monitor.recv(frame, flags); })) return std::nullopt;
  SocketEvent event{};
  std::memcpy(&event.kind, frame.data(), sizeof event.kind);
  std::memcpy(&event.value, frame.data<char>() + sizeof event.kind, sizeof event.value);
  while (frame.more()) uninterrupted([&] { return monitor.recv(frame); });
  return event;
}

zmq::socket_t monitor_of(zmq::context_t& context, zmq::socket_t& watched, int events) {
  const std::string address = fmt::format("inproc://monitor-{}", watched.handle());
  if (zmq_socket_monitor(watched.handle(), address.c_str(), events) != 0) throw zmq::error_t();
  zmq::socket_t monitor(context, zmq::socket_type::pair);
  monitor.set(zmq::sockopt::linger, 0);
  // A full monitor would block ZeroMQ's own thread.
  monitor.set(zmq::sockopt::rcvhwm, 0);
  monitor.connect(address);
  return monitor;
}

void stop_monitor(zmq::socket_t& watched) { zmq_socket_monitor(watched.handle(), nullptr, 0); }

}  // namespace aggsim::wire
