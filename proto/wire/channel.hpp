#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <string_view>
#include <zmq.hpp>

namespace aggsim::wire {

inline constexpr std::uint32_t protocol_version = 1;

// No message may be longer, in either direction.
inline constexpr std::int64_t max_message_bytes = std::int64_t{512} << 20;

// One end of a connection. ZeroMQ can drop a message silently, so each has a sequence number.
class Channel {
 public:
  // Numbers and serialises the envelope, followed by `rest`: further serialised envelopes, which the
  // receiver's parser merges into it. Throws Error if that is too long.
  zmq::message_t encode(v1::Envelope& envelope, std::string_view rest = {});
  // Throws Error for bytes that are not an envelope, and for a gap in the numbers.
  void decode(const zmq::message_t& frame, v1::Envelope& envelope);

 private:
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
