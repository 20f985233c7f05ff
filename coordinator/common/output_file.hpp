#pragma once

#include <atomic>
#include <stop_token>
#include <string>
#include <string_view>

#include "coordinator/common/descriptor.hpp"

// Writing to files, pipes and terminals whose reader may have stopped, while a stop request still ends the
// wait.
namespace aggsim::coordinator {

// Writes to a descriptor that it does not own.
class DescriptorWriter {
 public:
  DescriptorWriter(int target, std::stop_token stop_token)
      : descriptor(target), stop(std::move(stop_token)) {}

  // Gives 0, or an errno. That is EINTR if a stop is requested and the descriptor takes nothing for a while.
  int write_all(std::string_view text);

 private:
  bool wait_until_writable();

  int descriptor;
  std::stop_token stop;
  std::atomic<bool> stalled = false;  // It has been given up once, and is not waited for again.
};

// A file that is written as a run goes. Methods throw Error if it fails, or Interrupted if it has stalled.
class OutputFile {
 public:
  // `contents`, such as "the trace", is for messages.
  OutputFile(std::string file_path, std::string contents, const std::stop_token& stop);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void flush();

 private:
  Descriptor open_file(const std::stop_token& stop) const;
  [[noreturn]] void fail(int code) const;

  std::string path;
  std::string what;
  Descriptor file;
  DescriptorWriter writer;
  std::string buffer;
};

}  // namespace aggsim::coordinator
