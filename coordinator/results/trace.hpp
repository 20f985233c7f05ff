#pragma once

#include <cstdio>
#include <memory>
#include <vector>

#include "coordinator/results/message_kind.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// An output whose signals are traced.
struct TracedOutput {
  std::string name;  // "door.out".
  const MessageKind* kind;
};

// Writes a JSON line for each signal. Every method throws Error if the file cannot take it.
class Trace {
 public:
  Trace(std::string file_path, Unit clock_unit, std::vector<TracedOutput> traced);

  // Each signal's `port` is an index into the outputs.
  void write(const Signals& signals);
  void close();

 private:
  [[noreturn]] void fail() const;

  std::string path;
  Unit unit;
  std::vector<TracedOutput> outputs;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
  std::string lines;
};

}  // namespace aggsim::coordinator
