#pragma once

#include <string>
#include <string_view>

#include "coordinator/launch/descriptor.hpp"

// Writing to files, pipes and terminals whose reader may have stopped, without becoming deaf to Ctrl-C.
namespace aggsim::coordinator {

// Gives 0, or an errno. That is EINTR if an interrupt has come and the descriptor takes nothing for a while.
int write_all(int descriptor, std::string_view text);

// A file that is written as a run goes. Methods throw Error if it fails, or Interrupted if it has stalled.
class OutputFile {
 public:
  // `contents`, such as "the trace", is for messages.
  OutputFile(std::string file_path, std::string contents);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);
  void flush();

 private:
  [[noreturn]] void fail(int code) const;

  std::string path;
  std::string what;
  Descriptor file;
  std::string buffer;
};

}  // namespace aggsim::coordinator
