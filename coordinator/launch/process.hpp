#pragma once

#include <chrono>
#include <deque>
#include <functional>

#include "coordinator/common/descriptor.hpp"
#include "coordinator/launch/spawn.hpp"

namespace aggsim::coordinator {

// A child process whose standard output and error are read a line at a time. It is killed with this object.
class Process {
 public:
  using LineSink = std::function<void(std::string_view)>;

  // `input` becomes its standard input; -1 is /dev/null. Throws Error.
  Process(const Command& command, pid_t group, LineSink sink, int input = -1);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Becomes readable when `read_output` has something to do. It is open for as long as this object lives.
  int output() const { return pipe.get(); }
  bool output_has_ended() const { return drained; }
  // Passes on the lines that have come, without waiting.
  void read_output();
  // The last few.
  const std::deque<std::string>& last_lines() const { return tail; }

  // As waitpid gives it, if the process has ended.
  std::optional<int> status();
  // Reads its output meanwhile.
  std::optional<int> wait_until(std::chrono::steady_clock::time_point deadline);
  void terminate();

 private:
  void end_line();

  pid_t id;
  std::optional<int> ended;
  Descriptor pipe;
  bool drained = false;
  LineSink on_line;
  std::string line;
  std::deque<std::string> tail;
};

}  // namespace aggsim::coordinator
