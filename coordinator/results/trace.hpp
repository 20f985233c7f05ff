#pragma once

#include <vector>

#include "coordinator/results/message_kind.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// An output whose signals are traced.
struct TracedOutput {
  std::string name;  // "door.out".
  const MessageKind* kind;
};

// Makes a JSON line of each signal.
class Trace {
 public:
  Trace(Unit clock_unit, std::vector<TracedOutput> traced) : unit(clock_unit), outputs(std::move(traced)) {}

  // Each signal's `port` is an index into the outputs. The text lasts until the next call. Throws Error for a
  // malformed signal.
  std::string_view lines_of(const Signals& signals);

 private:
  Unit unit;
  std::vector<TracedOutput> outputs;
  std::string lines;
};

}  // namespace aggsim::coordinator
