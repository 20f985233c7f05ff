#include "tools/cli/signals.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string>

namespace aggsim::cli {
namespace {

std::atomic<std::int64_t> first_interrupt_ms = 0;
// No callback is ever registered with it, so a signal handler may request the stop.
std::stop_source signal_stop;

void on_interrupt(int) {
  // `timeout` and some shells signal both the process and its group, which is one request and not two.
  constexpr std::int64_t echo_ms = 300;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000 + 1;
  std::int64_t first = 0;
  if (first_interrupt_ms.compare_exchange_strong(first, now_ms)) {
    signal_stop.request_stop();
  } else if (now_ms - first > echo_ms) {
    _exit(130);
  }
}

// A program that calls the command names itself there, so that the run ends if that program is killed.
void stop_with_parent() {
  constexpr const char* variable = "AGGSIM_PARENT";
  const char* parent = std::getenv(variable);
  if (parent == nullptr) return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (parent != std::to_string(getppid())) signal_stop.request_stop();
  unsetenv(variable);
}

}  // namespace

void handle_signals() {
  struct sigaction action{};
  action.sa_handler = &on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // Under nohup it stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  // A parent may have left it ignored, and then no child could be waited for.
  std::signal(SIGCHLD, SIG_DFL);
  stop_with_parent();
}

void leave_ctrl_c_to_child() {
  struct sigaction action{};
  action.sa_sigaction = [](int number, siginfo_t* origin, void*) {
    if (origin->si_code != SI_KERNEL) on_interrupt(number);
  };
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  sigaction(SIGINT, &action, nullptr);
}

std::stop_token signal_stop_token() { return signal_stop.get_token(); }

}  // namespace aggsim::cli
