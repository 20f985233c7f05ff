#pragma once

#include <sys/types.h>

#include <string>

#include "coordinator/common/descriptor.hpp"

namespace aggsim::coordinator {

// A private folder and a process group, for all that a run makes and starts. Both go with this object.
// If the coordinator is killed outright, a shell that waits in the group for just that removes them.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Short enough to hold a socket.
  const std::string& folder() const { return path; }
  pid_t group() const { return group_id; }

 private:
  std::string path;
  pid_t group_id = 0;
  Descriptor lifeline;
};

}  // namespace aggsim::coordinator
