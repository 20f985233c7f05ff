#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <string_view>
#include <zmq.hpp>

namespace aggsim::wire {

inline constexpr std::uint32_t protocol_version = 1;

// No message may be longer, in either direction.
inline constexpr std::int64_t max_message_bytes = std::int64_t{512} << 20;

// One end of a conversation. ZeroMQ can lose a message in silence, so each is numbered.
class Channel {
 public:
  // Numbers and serialises the envelope, followed by `rest`: further serialised envelopes, which the
  // receiver's parser merges into it. Throws Error if that is too long.
  zmq::message_t seal(v1::Envelope& envelope, std::string_view rest = {});
  // Throws Error for bytes that are no envelope, and for a gap in the numbers.
  void open(const zmq::message_t& frame, v1::Envelope& envelope);

 private:
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

// Lets a connection over ipc take a whole window at once, as far as the system allows. With the usual
// room, the two ends wake each other several times for each. TCP finds its own size.
void make_room_for_windows(int connection);

// "Report", for a message about it.
std::string name_of(const v1::Envelope& envelope);

// Repeats a ZeroMQ call that a signal has interrupted.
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

// What a socket's monitor says.
struct SocketEvent {
  std::uint16_t kind;  // ZMQ_EVENT_...
  std::int32_t value;  // For most kinds, the connection's descriptor.
};
// Empty if `flags` has dontwait and nothing is there.
std::optional<SocketEvent> next_event(zmq::socket_t& monitor, zmq::recv_flags flags);
// A socket that hears those events of `watched`. Call `stop_monitor` before closing it: an event that no one
// can take would block ZeroMQ's thread for good.
zmq::socket_t monitor_of(zmq::context_t& context, zmq::socket_t& watched, int events);
void stop_monitor(zmq::socket_t& watched);

}  // namespace aggsim::wire
