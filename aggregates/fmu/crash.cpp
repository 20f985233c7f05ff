#include "aggregates/fmu/crash.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace aggsim::fmu {
namespace {

std::atomic<const char*> running_aggregate = nullptr;
std::atomic<const char*> running_function = nullptr;
std::atomic<double> running_time = 0;
std::atomic<const char*> running_unit = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;

// It uses only what a signal handler may.
void report(const char* event) {
  const char* aggregate = running_aggregate.exchange(nullptr);
  if (aggregate == nullptr) return;
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), running_time.load(), std::chars_format::general, 12);
  const char* time = digits.data();
  for (const char* part : {"the FMU of \"", aggregate, "\" ", event, " in ", running_function.load(),
                           ", at its time ", time, " ", running_unit.load(), "\n"}) {
    std::ignore = write(STDERR_FILENO, part, std::strlen(part));
  }
}

void on_crash(int signal) {
  report("crashed");
  sigaction(signal, &earlier_actions[signal], nullptr);
  raise(signal);
}

bool watch_for_crashes() {
  // The handler needs a stack of its own, for when the FMU has overflowed the usual one.
  static std::array<char, 1 << 16> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  stack_t present{};
  sigaltstack(nullptr, &present);
  if ((present.ss_flags & SS_DISABLE) != 0) sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = &on_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    sigaction(signal, &action, &earlier_actions[signal]);
  }
  return std::atexit([] { report("called exit"); }) == 0;
}

}  // namespace

ForeignCall::ForeignCall(const char* aggregate, const char* function, double time, const char* unit)
    : outer_aggregate(running_aggregate.load(std::memory_order_relaxed)),
      outer_function(running_function.load(std::memory_order_relaxed)) {
  [[maybe_unused]] static const bool watching = watch_for_crashes();
  running_time.store(time, std::memory_order_relaxed);
  running_unit.store(unit, std::memory_order_relaxed);
  running_function.store(function, std::memory_order_relaxed);
  running_aggregate.store(aggregate, std::memory_order_release);
}

const char* ForeignCall::aggregate() { return running_aggregate.load(); }

ForeignCall::~ForeignCall() {
  running_function.store(outer_function, std::memory_order_relaxed);
  running_aggregate.store(outer_aggregate, std::memory_order_relaxed);
}

}  // namespace aggsim::fmu
