#pragma once

#include <chrono>
#include <vector>

#include "coordinator/launch/descriptor.hpp"

namespace aggsim::coordinator {

// Waits for any of many descriptors to become readable, at a cost that does not grow with their number.
class Poller {
 public:
  Poller();

  // Until the descriptor is closed.
  void watch(int descriptor, void* owner);
  // The owners of some that are readable. A signal ends the wait early.
  const std::vector<void*>& wait(std::chrono::milliseconds longest);

 private:
  Descriptor epoll;
  std::vector<void*> ready;
};

}  // namespace aggsim::coordinator
