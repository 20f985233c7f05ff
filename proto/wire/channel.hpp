#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <string_view>
#include <zmq.hpp>

#include "proto/wire/window_bytes.hpp"

namespace aggsim::wire {

inline constexpr std::uint32_t protocol_version = 1;

// No message may be longer, in either direction.
inline constexpr std::int64_t max_message_bytes = std::int64_t{512} << 20;

// A message that has its number, and can be serialised into `size` bytes.
template <class Write>
struct Numbered {
  std::uint64_t number;
  std::size_t size;
  Write write_to;  // Takes a char*.

  zmq::message_t frame() const {
    zmq::message_t bytes(size);
    write_to(bytes.data<char>());
    return bytes;
  }
  // The buffer only grows, so that it is not filled each time.
  std::string_view written_in(std::string& buffer) const {
    if (buffer.size() < size) buffer.resize(size);
    write_to(buffer.data());
    return {buffer.data(), size};
  }
};

// One end of a connection. ZeroMQ can drop a message silently, so each has a sequence number.
class Channel {
 public:
  // Both number the next message, which must outlive the result, and throw Error if it is too long. `rest` is
  // further serialised envelopes, which the receiver's parser merges into the first.
  auto number(v1::Envelope& envelope, std::string_view rest = {}) {
    envelope.set_number(sent + 1);
    const std::size_t size = envelope.ByteSizeLong() + rest.size();
    return Numbered{count(size, envelope.body_case()), size, [&envelope, rest](char* bytes) {
                      envelope.SerializeWithCachedSizesToArray(reinterpret_cast<std::uint8_t*>(bytes));
                      rest.copy(bytes + envelope.GetCachedSize(), rest.size());
                    }};
  }
  template <class Window>
  auto number(const Window& window) {
    const std::size_t size = envelope_size(sent + 1, window);
    const auto body = std::is_same_v<Window, Advance> ? v1::Envelope::kAdvance : v1::Envelope::kReport;
    const std::uint64_t next = count(size, body);
    return Numbered{next, size, [&window, next](char* bytes) { write_envelope(next, window, bytes); }};
  }
  zmq::message_t encode(v1::Envelope& envelope) { return number(envelope).frame(); }

  // Throws Error for bytes that are not an envelope, and for a gap in the numbers.
  void decode(std::string_view bytes, v1::Envelope& envelope);
  // For an Advance or a Report. If it gives false, the bytes must go to the other `decode`.
  template <class Window>
  bool decode_window(std::string_view bytes, Window& window) {
    if (read_envelope(bytes, window) != received + 1) return false;
    ++received;
    return true;
  }
  std::uint64_t last_received() const { return received; }

 private:
  std::uint64_t count(std::size_t size, v1::Envelope::BodyCase body);

  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

// Makes an ipc connection's send buffer large enough for a whole window, as far as the system allows. With
// the default size, the two ends wake each other several times a window. TCP sizes its own buffers.
void enlarge_send_buffer(int connection);

// The name of its body, such as "Report", for error messages.
std::string name_of(const v1::Envelope& envelope);

// Retries a ZeroMQ call on EINTR.
template <class Call>
auto uninterrupted(const Call& call) {
  while (true) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

// An event from a ZeroMQ socket monitor.
struct SocketEvent {
  std::uint16_t kind;  // ZMQ_EVENT_...
  std::int32_t value;  // For most kinds, the connection's descriptor.
};
// Empty if `flags` has dontwait and nothing is there.
std::optional<SocketEvent> next_event(zmq::socket_t& monitor, zmq::recv_flags flags);
// A socket that receives those events of `watched`. Call `stop_monitor` before closing it, or an event with
// no receiver would block ZeroMQ's I/O thread for ever.
zmq::socket_t monitor_of(zmq::context_t& context, zmq::socket_t& watched, int events);
void stop_monitor(zmq::socket_t& watched);

}  // namespace aggsim::wire
