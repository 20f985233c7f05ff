#pragma once

#include <aggsim/process.hpp>
#include <exception>
#include <list>

namespace aggsim::methods {

// One started process: its stack of coroutine frames, and the one event that resumes it.
class Runner final : public Occurrence {
 public:
  // Runs the process to its first suspension. Its aggregate owns it until it ends.
  static std::shared_ptr<Runner> start(Aggregate& aggregate, Process process);
  using Occurrence::Occurrence;

  Aggregate& aggregate() const { return *owner; }
  bool done() const { return ended; }
  // Only until it is done.
  const std::shared_ptr<Runner>& shared() const { return *place; }

  // Makes the process the innermost frame, which runs as soon as its caller has suspended.
  void call(Process process);
  // An exception that leaves a frame is kept until that frame's caller, if it has one, is resumed.
  void keep_exception() { exception = std::current_exception(); }
  void throw_kept_exception();

  // Says whether the process must be suspended.
  bool begin(Wait& wait);
  // Its wait is over, and it goes on in the next microstep.
  void wake();
  // `raise` throws the exception, given the time that was left. The result names the interrupt for
  // `withdraw`.
  std::uint64_t interrupt(std::function<void(Duration)> raise);
  // Drops an interrupt that is still kept, and has ended no wait.
  void withdraw(std::uint64_t interrupt);
  [[noreturn]] void throw_interrupt(Duration left);

  Line& joins() { return contact().joins; }

 private:
  class Roster;
  using Runners = std::list<std::shared_ptr<Runner>>;

  struct Interrupt {
    std::function<void(Duration)> raise;
    std::uint64_t number;
    bool ended_wait;
  };
  // What a process needs only once another has joined or interrupted it.
  struct Contact {
    Line joins;
    std::list<Interrupt> interrupts;
    std::uint64_t interrupts_made = 0;
  };

  Contact& contact();
  void happen() override;
  void run();
  void destroy_innermost();
  void finish();

  Process::Frame innermost;
  Wait* waiting = nullptr;  // Null while it runs, and once it is due to wake.
  std::unique_ptr<Contact> contacted;
  std::exception_ptr exception;
  Runners::iterator place;
  bool ended = false;
};

}  // namespace aggsim::methods
