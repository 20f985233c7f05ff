#include "coordinator/run/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>

namespace aggsim::coordinator {
namespace {

std::atomic<std::int64_t> first_interrupt_ms = 0;

void on_interrupt(int) {
  // `timeout` and some shells signal both the process and its group, which is one request and not two.
  constexpr std::int64_t echo_ms = 300;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
  std::int64_t first = 0;
  if (!first_interrupt_ms.compare_exchange_strong(first, now_ms) && now_ms - first > echo_ms) _exit(130);
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = &on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  // A parent may have left it ignored, and then no child could be waited for.
  std::signal(SIGCHLD, SIG_DFL);
}

bool interrupted() { return first_interrupt_ms.load(std::memory_order_relaxed) != 0; }

}  // namespace aggsim::coordinator
