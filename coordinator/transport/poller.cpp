#include "coordinator/transport/poller.hpp"

#include <sys/epoll.h>

#include <array>
#include <cerrno>

namespace aggsim::coordinator {

Poller::Poller() : epoll(epoll_create1(EPOLL_CLOEXEC)) {
  if (!epoll) system_failure("cannot wait for hosts", errno);
}

Poller::Watch::~Watch() {
  if (descriptor >= 0) epoll_ctl(epoll, EPOLL_CTL_DEL, descriptor, nullptr);
}

Poller::Watch Poller::watch(int descriptor, void* owner) {
  epoll_event event{.events = EPOLLIN, .data = {.ptr = owner}};
  if (epoll_ctl(epoll.get(), EPOLL_CTL_ADD, descriptor, &event) != 0)
    system_failure("cannot wait for a host", errno);
  return {epoll.get(), descriptor};
}

const std::vector<void*>& Poller::wait(std::chrono::milliseconds longest) {
  std::array<epoll_event, 64> events;
  const int count = epoll_wait(epoll.get(), events.data(), events.size(), static_cast<int>(longest.count()));
  ready.clear();
  for (int i = 0; i < count; ++i) ready.push_back(events[i].data.ptr);
  return ready;
}

}  // namespace aggsim::coordinator
