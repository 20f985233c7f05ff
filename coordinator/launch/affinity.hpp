#pragma once

#include <sched.h>

#include <set>

#include "coordinator/launch/scratch.hpp"

namespace aggsim::coordinator {

// While it lives, this process and its children run on the core that made it. Threads and processes that they
// start meanwhile inherit that, and are set free with them. A thread that has chosen its own cores is left
// alone.
class OneCore {
 public:
  // `hosts` must outlive it.
  explicit OneCore(const Scratch& hosts);
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

  // Whether this process may use more than one.
  static bool makes_a_difference();

 private:
  // The threads that are on the one core, of this process and of all that stem from it.
  std::set<pid_t> confined_threads() const;
  bool stems_from_hosts(pid_t process) const;

  const Scratch& scratch;
  cpu_set_t usual{};
  cpu_set_t only{};
  std::set<pid_t> confined_before;
};

}  // namespace aggsim::coordinator
