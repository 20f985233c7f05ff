#pragma once

#include <unordered_map>
#include <vector>

#include "coordinator/common/descriptor.hpp"
#include "proto/wire/segment.hpp"

namespace aggsim::coordinator {

class Segments;

// The coordinator's end of one host's shared memory. It has no name in the file system, so it goes with the
// last process that has it.
class OwnedSegment {
 public:
  // `all` must outlive it. Throws Error.
  OwnedSegment(Segments& all, std::string host_token, void* its_owner);
  OwnedSegment(const OwnedSegment&) = delete;
  OwnedSegment& operator=(const OwnedSegment&) = delete;
  ~OwnedSegment();

  void* owner() const { return belongs_to; }
  // By which a process of this user can open it, until `close_file`.
  std::string path() const;
  void close_file() { file = Descriptor(); }

  // Stores an Advance. False if it must go by the socket.
  template <class Numbered>
  bool send(const Numbered& advance) {
    if (advance.size > wire::Segment::capacity) return false;
    publish(static_cast<std::uint32_t>(advance.number), advance.written_in(buffer()));
    return true;
  }
  // Tells the host of an envelope that has gone by the socket.
  void announce(std::uint64_t number);

  // Whether `take` has a report to give, or damage.
  bool is_ready() const { return is_damaged || (is_awaited && memory->report.number != answered); }
  // The serialised report, until any segment is used again. Nothing if the segment was overwritten.
  std::optional<std::string_view> take();
  // For one whose report has come by the socket, or is no longer wanted.
  void stop_waiting();

 private:
  friend class Segments;

  std::string& buffer();
  void publish(std::uint32_t number, std::string_view envelope);
  bool is_intact() const;

  Segments& segments;
  void* belongs_to;
  std::string token;
  std::uint32_t id;
  Descriptor file;
  wire::Segment::Mapping memory;
  // What the segment should hold. The host can write all of it, so the coordinator relies only on these.
  std::uint64_t checksum = 0;
  std::uint32_t stored = 0;
  std::uint32_t sent = 0;
  std::uint32_t answered = 0;
  std::uint32_t swept = 0;  // `sent` at the last sweep.
  bool notifies = false;
  bool is_awaited = false;
  bool is_damaged = false;
};

// Finds the segments that hold a report, at a cost that does not grow with their number. It polls the few
// that were given a window last. The hosts of the others write to a pipe.
class Segments {
 public:
  Segments();

  // By which a host opens the pipe.
  std::string notify_path() const;
  // When this is readable, call `read_notifications`.
  int descriptor() const { return pipe.reading.get(); }
  void read_notifications();

  std::size_t size() const { return by_id.size(); }
  bool polls_any() const { return !polled.empty(); }
  bool awaits_notification() const { return notifying > 0; }
  // The first of the polled ones that is ready, or null.
  OwnedSegment* first_ready() const;
  // Has every host that owes a report write to the pipe. False if one is ready already.
  bool prepare_to_sleep();
  // To be called several times a second. It finds the damage that would leave either side waiting for ever.
  void sweep();

 private:
  friend class OwnedSegment;

  void ask_for_notifications(std::size_t left_polled);
  void poll(OwnedSegment& segment);

  Pipe pipe;
  std::unordered_map<std::uint32_t, OwnedSegment*> by_id;
  std::uint32_t last_id = 0;
  std::vector<OwnedSegment*> polled;  // The longest awaited first.
  std::size_t notifying = 0;
  std::string buffer;
};

}  // namespace aggsim::coordinator
