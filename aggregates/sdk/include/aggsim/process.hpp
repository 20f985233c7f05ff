#pragma once

#include <aggsim/condition.hpp>
#include <aggsim/wait.hpp>
#include <coroutine>
#include <utility>

// A process is a coroutine that returns Process. It runs in no model time from one wait to the next.
//
// Order rules. Any SDK that keeps them gives the same trace.
//  P1 A process starts at once, inside the handler or the call of `start`, and runs to its first wait that
//     suspends it. `co_await other()` runs `other` as a part of the same process, and adds no microstep.
//  P2 A wait that can be met when it begins does not suspend. A hold always does: its end is an event with
//     the hold's priority, scheduled when it begins (rule 2), inside which the process goes on.
//  P3 Requests to a resource, a store, a container or an inbox, and joins of a process, stand in lines: by
//     priority, then in order of coming. Only the first is granted, and none overtakes it. A new request is
//     granted at once only if it would be first.
//  P4 A request that waited is granted inside whatever made that possible, such as a release: the units or
//     the item are its own from then on. Its process wakes by an event of priority 0, scheduled at the
//     grant with no delay. A line grants all that it can; then, if it granted any, so does the opposite
//     line of a store or container, and so on by turns.
//  P5 `until` links a condition, with the wait's priority. The process goes on inside the scan that serves
//     it (rule 5), so the test is true when it does.
//  P6 A time-out is an event of priority -32768, scheduled when the wait begins, so other events of its tag
//     can still meet the wait. A request that times out leaves its line, the line grants what it now can,
//     and the process goes on inside that event. `until` makes one last test there, which is its result.
//  P7 An interrupt of a waiting process ends the wait at once: the process's wake-up is scheduled as in P4,
//     and then its request leaves its line as in P6. On waking, the wait throws Interrupted. If the process
//     is running, or is already due to wake, the interrupt is kept: each later wait throws the oldest kept
//     one at once, before it asks for anything. Those still kept when the process ends are dropped.
//  P8 When a process ends, its claims are given back, the last first, and then its joins are granted.
//     An exception that leaves a process, Interrupted included, fails the run.
//  P9 Processes that are alive after the results are read are destroyed, the youngest first, before the
//     members of their aggregate. Nothing is granted then.
// P10 A request that preempts stands in the line like any other. When it is first and too few units are free,
//     it takes whole claims of other processes that have a lower priority: the lowest first, then the latest
//     granted, less any that turn out not to be needed. It takes none unless that is enough. After its
//     grant, their processes are interrupted in that order as in P7, and the line grants what is left over.
//     A kept interrupt of this kind is dropped when its claim is released or destroyed.
//
// g++ 12 miscompiles a co_await inside the condition of an if, while or switch: put its result in a variable
// first. It also destroys twice a lambda or a braced struct that is written inside a co_await: name it
// first if it holds anything with a destructor.
namespace aggsim {

class Resource;

// What a wait throws when its process is interrupted.
class Interrupted : public Error {
 public:
  Interrupted(Value why, Duration time_left);

  Value cause;
  Duration left;  // Of the hold or the time-out.

 protected:
  Interrupted(const std::string& message, Value why, Duration time_left)
      : Error(message), cause(std::move(why)), left(time_left) {}
};

// A coroutine that has not started. Return it from a handler, give it to Aggregate::start, or await it.
// It outlives its caller, so it should take by value all that is not a member of its aggregate.
class [[nodiscard]] Process {
 public:
  struct promise_type;
  using Frame = std::coroutine_handle<promise_type>;

  struct promise_type {
    Process get_return_object() { return Process(Frame::from_promise(*this)); }
    std::suspend_always initial_suspend() const { return {}; }
    std::suspend_always final_suspend() const noexcept { return {}; }
    void return_void() const {}
    void unhandled_exception() const;

    methods::Runner* runner = nullptr;
    Frame caller;
  };

  // Awaiting a Process: exceptions pass up from it, and interrupts reach it.
  class Call {
   public:
    explicit Call(Process& process) : callee(process) {}
    bool await_ready() const { return false; }
    void await_suspend(Frame caller);
    void await_resume() const;

   private:
    Process& callee;
    methods::Runner* runner = nullptr;
  };

  Process(Process&& other) noexcept : frame(std::exchange(other.frame, {})) {}
  ~Process() {
    if (frame) frame.destroy();
  }

  Call operator co_await() && { return Call(*this); }

 private:
  friend class methods::Runner;
  explicit Process(Frame made) : frame(made) {}

  Frame frame;
};

namespace methods {

class Hold final : public Wait {
 public:
  Hold(Duration duration, int rank) : Wait({rank, duration}) {}
  void await_resume() const { Wait::await_resume(); }

 private:
  int timeout_priority() const override { return priority; }
};

class Until final : public Wait {
 public:
  Until(std::function<bool()> test, const WaitOptions& how) : Wait(how), holds(std::move(test)) {}

 private:
  bool attempt() override;
  void enter() override;
  void leave() override { condition.reset(); }
  bool conclude() override;

  std::function<bool()> holds;
  std::unique_ptr<Condition> condition;
};

class Join final : public Request {
 public:
  Join(std::shared_ptr<Runner> process, const WaitOptions& how);

 private:
  bool grant() override;

  std::shared_ptr<Runner> awaited;
};

}  // namespace methods

// Names a process that has been started. It may be copied, dropped, or kept after the process has ended.
class Task {
 public:
  // Names none, and counts as done.
  Task() = default;

  bool done() const;
  // Does nothing if it is done.
  void interrupt(Value cause = {}) const;
  // Waits until it is done, and gives false on a time-out. `co_await task` is short for it.
  methods::Join join(const WaitOptions& options = {}) const { return {runner, options}; }
  methods::Join operator co_await() const { return join(); }
  // Whether both name the same process.
  friend bool operator==(const Task&, const Task&) = default;

 private:
  friend class Aggregate;
  friend class Resource;
  explicit Task(std::shared_ptr<methods::Runner> started) : runner(std::move(started)) {}

  std::shared_ptr<methods::Runner> runner;
};

// `co_await hold(5min);`
inline methods::Hold hold(Duration duration, int priority = 0) { return {duration, priority}; }

// `co_await until([this] { return level() > 3; });` gives false on a time-out. Every scan tests it, so
// where many wait for one thing, a resource, a store or a container costs less.
inline methods::Until until(std::function<bool()> test, const WaitOptions& options = {}) {
  return {std::move(test), options};
}

// What a Handler does with the Process that it returns.
inline void adopt(Aggregate& owner, Process process) { owner.start(std::move(process)); }

}  // namespace aggsim
