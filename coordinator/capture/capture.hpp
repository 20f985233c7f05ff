#pragma once

#include <capture.pb.h>

#include <aggsim/clock.hpp>

#include "coordinator/capture/entry_file.hpp"
#include "coordinator/capture/port_table.hpp"
#include "coordinator/common/context.hpp"

namespace aggsim::coordinator::capture {

// Unpacks a capture's windows, in order. It throws Error for one that no run has.
class WindowDecoder {
 public:
  WindowDecoder() = default;
  // Throws Error if `connect` names a port that does not exist.
  WindowDecoder(const PortTable& ports, const v1::Connect& connect);

  void decode(v1::Advance& message, Advance& window);
  void decode(v1::Report& message, Report& report);

 private:
  std::vector<bool> linked_inputs;
  std::vector<bool> reported_outputs;
  Tag last_input;
  Tag last_output;
};

// All that a capture holds, but for its windows, which stay on disk. Its run may have ended at any point, and
// what would have come later is absent.
struct Capture {
  // Reads the whole file, so that damage is found before anything runs. Throws Refused or Interrupted.
  Capture(const std::string& file_path, const EngineContext& context);

  bool failed_here() const { return ending && !ending->own_failure().empty(); }

  std::string path;
  EntryReader start;  // Of the file that was checked, even if another has taken its name since.
  captured::Header header;
  v1::Setup setup;
  Clock clock;
  v1::Ready ready;
  std::optional<v1::Connect> connect;
  std::optional<PortTable> ports;  // With `connect`.
  std::uint64_t answered_windows = 0;
  bool has_unanswered_window = false;  // After those.
  std::optional<v1::Finish> finish;
  std::optional<v1::Results> results;
  std::optional<v1::Failure> failure;
  std::optional<captured::Ending> ending;  // Absent if the file is cut short.
};

// Reads a capture's windows in turn. Every method throws Refused.
class WindowReader {
 public:
  explicit WindowReader(const Capture& capture);

  // The capture must have a further one.
  void read(Advance& window);
  void read(Report& report);

 private:
  void skip_to(v1::Envelope::BodyCase kind);

  EntryReader entries;
  WindowDecoder decoder;
  v1::Envelope message;
};

}  // namespace aggsim::coordinator::capture
