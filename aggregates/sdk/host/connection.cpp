#include "aggregates/sdk/host/connection.hpp"

#include <aggsim/error.hpp>
#include <cstdlib>

namespace aggsim::host {
namespace {

using namespace std::chrono_literals;

constexpr auto time_for_last_message = 200ms;
constexpr auto time_to_wind_up = 1s;
constexpr int send_timeout_ms = 1000;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

Invitation find_invitation(int argc, char** argv) {
  Invitation invitation{variable(wire::address_variable), variable(wire::host_variable),
                        variable(wire::token_variable)};
  for (int i = 1; i + 1 < argc; ++i) {
    if (std::string_view(argv[i]) == "--connect") invitation.address = argv[i + 1];
  }
  return invitation;
}

Connection::Connection(const Invitation& invitation)
    : address(invitation.address),
      socket(context, zmq::socket_type::dealer),
      monitor(wire::monitor_of(context, socket,
                               ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CLOSED | ZMQ_EVENT_MONITOR_STOPPED)) {
  // Budgets bound what is in flight, and a second connection would be to a run that has lost our state.
  socket.set(zmq::sockopt::rcvhwm, 0);
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::reconnect_ivl, -1);
  socket.set(zmq::sockopt::sndtimeo, send_timeout_ms);
  socket.set(zmq::sockopt::linger, send_timeout_ms);
  socket.set(zmq::sockopt::maxmsgsize, wire::max_message_bytes);
  try {
    socket.connect(address);
  } catch (const zmq::error_t& error) {
    throw Error("cannot connect to " + quote(address) + ": " + error.what());
  }
  watchdog = std::thread([this] { watch(); });
}

Connection::~Connection() {
  {
    const std::lock_guard lock(guard);
    closing = true;
  }
  changed.notify_one();
  zmq_socket_monitor(socket.handle(), nullptr, 0);
  watchdog.join();
}

bool Connection::closes_within(std::chrono::milliseconds time) {
  std::unique_lock lock(guard);
  return changed.wait_for(lock, time, [this] { return closing; });
}

void Connection::watch() {
  wire::next_event(monitor, zmq::recv_flags::none);
  if (closes_within(time_for_last_message)) return;
  context.shutdown();
  if (!closes_within(time_to_wind_up)) std::_Exit(1);
}

void Connection::lost() const {
  throw Error("the coordinator at " + address + " is gone, or cannot be reached");
}

void Connection::send(v1::Envelope& envelope, std::string_view rest) {
  zmq::message_t frame = channel.seal(envelope, rest);
  try {
    if (wire::uninterrupted([&] { return socket.send(frame, zmq::send_flags::none); })) return;
  } catch (const zmq::error_t& error) {
    if (error.num() != ETERM) throw;
  }
  lost();
}

void Connection::receive(v1::Envelope& envelope) {
  zmq::message_t frame;
  try {
    wire::uninterrupted([&] { return socket.recv(frame); });
    channel.open(frame, envelope);
  } catch (const zmq::error_t& error) {
    if (error.num() != ETERM) throw;
    lost();
  } catch (const Error& error) {
    throw Error(std::string("a message from the coordinator is malformed: ") + error.what());
  }
}

}  // namespace aggsim::host
