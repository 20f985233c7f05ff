#pragma once

#include <chrono>
#include <vector>

#include "coordinator/common/descriptor.hpp"

namespace aggsim::coordinator {

// Waits for any of many descriptors to become readable, at a cost that does not grow with their number.
class Poller {
 public:
  // Keeps a descriptor in the poller. It must end before the descriptor is closed: closing is not enough
  // while another thread's new child still has a copy.
  class [[nodiscard]] Watch {
   public:
    Watch() = default;
    Watch(Watch&& other) noexcept : epoll(other.epoll), descriptor(std::exchange(other.descriptor, -1)) {}
    Watch& operator=(Watch other) noexcept {
      std::swap(epoll, other.epoll);
      std::swap(descriptor, other.descriptor);
      return *this;
    }
    ~Watch();

   private:
    friend class Poller;
    Watch(int poller, int watched) : epoll(poller), descriptor(watched) {}

    int epoll = -1;
    int descriptor = -1;
  };

  Poller();

  Watch watch(int descriptor, void* owner);
  // The owners of some that are readable. A signal ends the wait early.
  const std::vector<void*>& wait(std::chrono::milliseconds longest);

 private:
  Descriptor epoll;
  std::vector<void*> ready;
};

}  // namespace aggsim::coordinator
