#pragma once

#include "proto/wire/segment.hpp"
#include "proto/wire/spinner.hpp"

namespace aggsim::host {

// A host's end of its shared memory.
class HostSegment {
 public:
  // Null if the environment names none, or it cannot be opened, as from inside a container.
  static std::unique_ptr<HostSegment> open(std::string_view token);

  HostSegment(wire::Segment::Mapping mapped, int notify_pipe)
      : memory(std::move(mapped)), pipe(notify_pipe) {}
  HostSegment(const HostSegment&) = delete;
  HostSegment& operator=(const HostSegment&) = delete;
  ~HostSegment();

  // Waits until the coordinator has sent an envelope after number `received`, or `end_waits` is called.
  void wait(std::uint64_t received);
  // Then gives that envelope, unless it is to come by the socket. Throws Error.
  std::optional<std::string_view> take(std::uint64_t received);
  // Stores the answer to what `take` last gave. False if it must go by the socket.
  template <class Numbered>
  bool answer(const Numbered& report) {
    if (!taken || report.size > wire::Segment::capacity) return false;
    publish(*taken, report.written_in(buffer));
    return true;
  }

  // From another thread, once the coordinator is gone.
  void end_waits();

 private:
  void publish(std::uint32_t number, std::string_view envelope);

  wire::Segment::Mapping memory;
  int pipe;
  wire::Spinner spinner;
  std::string buffer;
  std::optional<std::uint32_t> taken;
  std::atomic<bool> has_ended = false;
  std::atomic<bool> may_sleep = false;
};

}  // namespace aggsim::host
