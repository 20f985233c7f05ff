#pragma once

#include <vector>

#include "coordinator/results/message_kind.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// An output whose signals the coordinator is told of.
struct TracedOutput {
  std::string name;  // "door.out".
  const MessageKind* kind;
  bool is_linked = true;  // If not, it is only recorded, and has no place in the trace.
  std::string unit;
  bool starts_at_zero = false;
};

// Throws the Error for a payload that is not of the output's kind.
[[noreturn]] void malformed_signal(const TracedOutput& output, Time time, Unit unit);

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
