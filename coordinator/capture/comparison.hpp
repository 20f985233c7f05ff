#pragma once

#include <aggsim/error.hpp>

#include "coordinator/capture/capture.hpp"
#include "coordinator/capture/signal_queue.hpp"

namespace aggsim::coordinator::capture {

// The replay has left the capture. The text follows the aggregate's name.
struct Difference : Error {
  using Error::Error;
};

// A signal as the trace shows it, with its port's name under `key`.
std::string show_signal(Tag tag, const PortTable::Port& port, std::string_view payload, Unit unit,
                        std::string_view key = "from");

// Holds what a host sends to what the captured one sent, wherever the windows of either end.
class SignalComparison {
 public:
  // All three must outlive it.
  SignalComparison(const Capture& replayed, const PortTable& ports, const PortMapping& mapping)
      : capture(replayed), now(ports), numbers(mapping) {}

  // Takes the outputs of the capture's next window out of `captured`.
  void expect(Signals& captured);
  // `sent` is all that the host has sent since the last call and before `until`. Throws Difference.
  void compare(Signals& sent, Tag until);

  std::uint64_t equal_signals() const { return equal; }

 private:
  void compare_each(const Signals& sent, Tag until);
  bool is_expected(const Signal& signal, std::string_view payload) const;
  [[noreturn]] void differ(const Signal* signal, std::string_view payload) const;

  const Capture& capture;
  const PortTable& now;
  const PortMapping& numbers;
  SignalQueue expected;
  std::uint64_t equal = 0;
};

// Compares every figure of the captured statistics, and gives how many statistics those are. Throws
// Difference, or Error for results that no correct host gives.
std::size_t compare_statistics(const Capture& capture, const v1::Results& results);

}  // namespace aggsim::coordinator::capture
