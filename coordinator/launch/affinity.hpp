#pragma once

#include <sched.h>

#include <vector>

namespace aggsim::coordinator {

// While it lives, every thread of this process and of its children runs on the core that made it.
// A process that was never allowed that core is left alone.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

  // Whether this process may use more than one.
  static bool makes_a_difference();

 private:
  struct Moved {
    pid_t process;
    cpu_set_t allowed_before;
  };
  std::vector<Moved> moved;
};

}  // namespace aggsim::coordinator
