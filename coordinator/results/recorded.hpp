#pragma once

#include <cstdio>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace aggsim::coordinator {

// What a run left behind: a file of results, a folder of --out, or a trace. It is read once, from its
// start, so it may be a pipe. Every method throws Error, with the file's name, for what is none of these.
class Recorded {
 public:
  explicit Recorded(const std::string& file_or_folder);

  const std::string& name() const { return path; }
  bool is_trace() const { return trace; }

  nlohmann::json results();

  // Moves to a trace's next signal, or to its first; false at its end.
  bool next_signal();
  const std::string& line() const { return current; }
  nlohmann::json signal() const;

 private:
  bool read_block();
  bool read_line();

  std::string path;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file;
  std::string block;
  std::size_t used = 0;  // Of the block.
  std::string current;
  std::uint64_t line_number = 0;
  bool trace = false;
  bool first_is_unread = false;
};

}  // namespace aggsim::coordinator
