#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <string_view>
#include <zmq.hpp>

namespace aggsim::wire {

inline constexpr std::uint32_t protocol_version = 1;

// No message may be longer, in either direction.
inline constexpr std::int64_t max_message_bytes = std::int64_t{512} << 20;

// How a host learns where to connect, and as whom.
inline constexpr const char* address_variable = "AGGSIM_CONNECT";
inline constexpr const char* host_variable = "AGGSIM_HOST";
inline constexpr const char* token_variable = "AGGSIM_TOKEN";
// For a tcp:// address, which always uses CURVE: the coordinator's public key, and the host's own pair, as
// 40 characters of Z85 each. They are empty for an ipc:// address. An IPv6 address stands in brackets.
inline constexpr const char* server_key_variable = "AGGSIM_SERVER_KEY";
inline constexpr const char* public_key_variable = "AGGSIM_PUBLIC_KEY";
inline constexpr const char* secret_key_variable = "AGGSIM_SECRET_KEY";
// The seconds after which a silent TCP link counts as cut. A host may ignore it: ZeroMQ itself answers the
// coordinator's heartbeats.
inline constexpr const char* link_timeout_variable = "AGGSIM_LINK_TIMEOUT";
// A ticket is a file with a line NAME=value for each variable above. `aggsim attach TICKET -- COMMAND` puts
// them in the command's environment, so no host need read one. The SDK's hosts read the one that this names.
inline constexpr const char* ticket_variable = "AGGSIM_TICKET";
// For a host on the coordinator's machine: a private folder that is removed however the run ends.
inline constexpr const char* scratch_variable = "AGGSIM_SCRATCH";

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
