#include "aggregates/sdk/host/connection.hpp"

#include <aggsim/error.hpp>
#include <charconv>
#include <cstdlib>

#include "aggregates/sdk/host/blocking.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::host {
namespace {

using namespace std::chrono_literals;

constexpr auto time_for_last_message = 200ms;
constexpr auto time_to_shut_down = 1s;
constexpr int send_timeout_ms = 1000;

constexpr std::size_t key_length = 40;
constexpr int endings = ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CLOSED | ZMQ_EVENT_MONITOR_STOPPED;
constexpr int beginnings = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED;

bool is_tcp(const std::string& address) { return address.starts_with("tcp://"); }

double link_seconds(const ConnectionInfo& info) {
  const std::string& text = info.link_timeout;
  double seconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), seconds);
  return seconds > 0 && seconds < 1e9 ? seconds : wire::default_link_seconds;
}

}  // namespace

ConnectionInfo find_connection_info(int argc, char** argv) {
  ConnectionInfo info = ConnectionInfo::from_environment();
  const char* ticket = std::getenv(wire::ticket_variable);
  if (info.address.empty() && ticket != nullptr && *ticket != '\0')
    info = ConnectionInfo::from_ticket(ticket);
  for (int i = 1; i + 1 < argc; ++i) {
    if (std::string_view(argv[i]) == "--connect") info.address = argv[i + 1];
  }
  return info;
}

Connection::Connection(const ConnectionInfo& info)
    : address(info.address),
      socket(context, zmq::socket_type::dealer),
      monitor(wire::monitor_of(context, socket, is_tcp(address) ? endings | beginnings : endings)),
      segment(HostSegment::open(info.token)),
      liveness(link_seconds(info)) {
  // Budgets bound what is in flight, and a second connection would be to a run that has lost our state.
  socket.set(zmq::sockopt::rcvhwm, 0);
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::reconnect_ivl, -1);
  socket.set(zmq::sockopt::sndtimeo, send_timeout_ms);
  socket.set(zmq::sockopt::linger, send_timeout_ms);
  socket.set(zmq::sockopt::maxmsgsize, wire::max_message_bytes);
  try {
    connect(info);
  } catch (const Error&) {
    wire::stop_monitor(socket);
    throw;
  }
  watchdog = std::thread([this] { watch(); });
}

void Connection::connect(const ConnectionInfo& info) {
  try {
    if (is_tcp(address)) enable_curve(info);
    socket.connect(address);
  } catch (const zmq::error_t& error) {
    throw Error("cannot connect to " + quote(address) + ": " + error.what());
  }
  if (is_tcp(address)) await_handshake();
}

void Connection::enable_curve(const ConnectionInfo& info) {
  for (const std::string& key : {info.server_key, info.public_key, info.secret_key}) {
    if (key.size() != key_length)
      throw Error("TCP is always encrypted, and needs the run's keys; join with aggsim attach TICKET");
  }
  socket.set(zmq::sockopt::curve_serverkey, info.server_key);
  socket.set(zmq::sockopt::curve_publickey, info.public_key);
  socket.set(zmq::sockopt::curve_secretkey, info.secret_key);
  socket.set(zmq::sockopt::ipv6, address.find('[') != std::string::npos);
  liveness.send_heartbeats(socket);
  monitor.set(zmq::sockopt::rcvtimeo, static_cast<int>(liveness.interval().count()));
}

// No code of the aggregate's has run yet, so no breakpoint can delay the handshake.
void Connection::await_handshake() {
  for (liveness.tick(); !liveness.timeout_elapsed(); liveness.tick()) {
    const std::optional<wire::SocketEvent> event = wire::next_event(monitor, zmq::recv_flags::none);
    if (!event) continue;
    if (event->kind == ZMQ_EVENT_HANDSHAKE_SUCCEEDED) return;
    if (event->kind != ZMQ_EVENT_CONNECTED) break;
    tcp_connection = event->value;
  }
  if (tcp_connection >= 0)
    throw Error("what listens at " + address + " did not accept this host's keys; are they of another run?");
  throw Error("cannot reach the coordinator at " + address +
              "; if it still runs, give it an address that this machine can reach, with --listen HOST:PORT");
}

Connection::~Connection() {
  {
    const std::lock_guard lock(guard);
    closing = true;
  }
  changed.notify_one();
  wire::stop_monitor(socket);
  watchdog.join();
}

bool Connection::closes_within(std::chrono::milliseconds time) {
  std::unique_lock lock(guard);
  return changed.wait_for(lock, time, [this] { return closing; });
}

void Connection::watch() {
  while (!wire::next_event(monitor, zmq::recv_flags::none)) {
    liveness.tick();
    if (liveness.machine_is_silent(tcp_connection)) break;
  }
  if (segment) segment->end_waits();
  if (closes_within(time_for_last_message)) return;
  context.shutdown();
  if (!closes_within(time_to_shut_down)) std::_Exit(1);
}

void Connection::lost() const {
  throw Error("the coordinator at " + address + " is gone, or cannot be reached");
}

void Connection::send(v1::Envelope& envelope, std::string_view rest) {
  send_frame(channel.number(envelope, rest).frame());
}

void Connection::send(const Report& report) {
  const auto numbered = channel.number(report);
  if (!segment || !segment->answer(numbered)) send_frame(numbered.frame());
}

void Connection::send_frame(zmq::message_t frame) {
  try {
    if (wire::uninterrupted([&] { return socket.send(frame, zmq::send_flags::none); })) return;
  } catch (const zmq::error_t& error) {
    if (error.num() != ETERM) throw;
  }
  lost();
}

std::string_view Connection::next_message(zmq::message_t& frame) {
  if (segment) {
    run_blocking([&] { segment->wait(channel.last_received()); });
    if (const std::optional<std::string_view> bytes = segment->take(channel.last_received())) return *bytes;
  }
  run_blocking([&] { wire::uninterrupted([&] { return socket.recv(frame); }); });
  if (channel.last_received() == 0) wire::enlarge_send_buffer(frame.get(ZMQ_SRCFD));
  return frame.to_string_view();
}

bool Connection::receive(v1::Envelope& envelope, Advance& window) {
  zmq::message_t frame;
  try {
    const std::string_view bytes = next_message(frame);
    if (channel.decode_window(bytes, window)) return true;
    channel.decode(bytes, envelope);
    if (envelope.has_advance()) wire::read(*envelope.mutable_advance(), window);
    return envelope.has_advance();
  } catch (const zmq::error_t& error) {
    if (error.num() != ETERM) throw;
    lost();
  } catch (const Error& error) {
    throw Error(std::string("a message from the coordinator is malformed: ") + error.what());
  }
}

}  // namespace aggsim::host
