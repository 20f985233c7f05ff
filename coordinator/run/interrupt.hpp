#pragma once

#include <exception>

namespace aggsim::coordinator {

// From now on Ctrl-C, SIGTERM and SIGHUP ask runs to wind up, and a second one ends the process at once.
// A closed pipe or a file past its size limit becomes an error where it is written.
void catch_interrupts();
bool interrupted();

// Thrown where an interrupt comes before there is any result.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace aggsim::coordinator
