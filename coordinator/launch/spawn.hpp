#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace aggsim::coordinator {

// A program to start. No shell is involved.
struct Command {
  std::vector<std::string> words;        // The first is a path, or is sought on PATH.
  std::string folder;                    // Where it starts; empty for here.
  std::vector<std::string> environment;  // "NAME=value", beside this process's own.
};

// What a new process has as its standard streams; -1 is /dev/null. It inherits no other open file.
struct Streams {
  int input = -1;
  int output = -1;
  int errors = -1;
};

// Starts it in the process group `group`, or in a new one if that is 0. Throws Error.
pid_t spawn(const Command& command, Streams streams, pid_t group);

// Replaces this process with it, in this folder and with these streams. Throws Error.
[[noreturn]] void become(const Command& command);

// "exited with status 3", or "was killed by signal 9 (Killed)".
std::string describe_exit(int wait_status);

// The value of one of this process's environment variables; `otherwise` if it is unset or empty.
std::string environment_variable(const char* name, const char* otherwise = "");

// The executable that a model's `command` means: without a slash, it is sought in `programs` and then on
// PATH. Throws Error, with the remedy, if there is none.
std::string find_executable(const std::string& word, const std::string& programs);

}  // namespace aggsim::coordinator
