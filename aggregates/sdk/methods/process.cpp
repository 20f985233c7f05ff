#include <aggsim/process.hpp>

#include "aggregates/sdk/methods/counted_test.hpp"
#include "aggregates/sdk/methods/runner.hpp"

namespace aggsim {

Interrupted::Interrupted(Value why, Duration time_left)
    : Error("a process was interrupted" + (why.is_text() ? " by " + quote(why.text()) : "") +
            "; catch Interrupted around its waits"),
      cause(std::move(why)),
      left(time_left) {}

void Process::promise_type::unhandled_exception() const { runner->keep_exception(); }

void Process::Call::await_suspend(Frame caller) {
  runner = caller.promise().runner;
  runner->call(std::move(callee));
}

void Process::Call::await_resume() const { runner->throw_kept_exception(); }

Task Aggregate::start(Process process) { return Task(methods::Runner::start(*this, std::move(process))); }

bool Task::done() const { return runner == nullptr || runner->done(); }

void Task::interrupt(Value cause) const {
  if (!done()) runner->interrupt([why = std::move(cause)](Duration left) { throw Interrupted(why, left); });
}

namespace methods {
namespace {

// For a Task that names no process. Its joins are granted at once, so nothing ever stands in it.
Line& empty_line() {
  static Line line;
  return line;
}

}  // namespace

bool Until::attempt() { return counted_test(runner->aggregate(), holds); }

void Until::enter() {
  static const Symbol name = "until";
  runner->set_priority(priority);
  condition = std::make_unique<Condition>(&runner->aggregate(), name, std::ref(holds));
  condition->link(*runner);
}

bool Until::conclude() {
  leave();
  const bool timed_out = has_timeout && !runner->pending();
  return !timed_out || attempt();
}

Join::Join(std::shared_ptr<Runner> process, const WaitOptions& how)
    : Request(process ? process->joins() : empty_line(), how), awaited(std::move(process)) {}

bool Join::grant() {
  if (awaited == nullptr) return true;
  if (awaited.get() == runner) throw Error("a process waits for its own end, which would never come");
  return awaited->done();
}

}  // namespace methods
}  // namespace aggsim
