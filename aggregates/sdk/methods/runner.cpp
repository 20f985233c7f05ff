#include "aggregates/sdk/methods/runner.hpp"

#include <algorithm>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::methods {

// The living processes of one aggregate, the youngest first. It is made with the first of them.
class Runner::Roster final : public kernel::Dependent {
 public:
  static Runners& of(Aggregate& aggregate) {
    std::unique_ptr<kernel::Dependent>& roster = aggregate.node().processes;
    if (!roster) roster = std::make_unique<Roster>();
    return static_cast<Roster&>(*roster).living;
  }

  // Every line is emptied first, so that the claims that the frames give back are granted to nobody.
  ~Roster() override {
    for (const std::shared_ptr<Runner>& runner : living) {
      runner->ended = true;
      runner->cancel();
      if (runner->waiting != nullptr) runner->waiting->leave();
    }
    for (const std::shared_ptr<Runner>& runner : living) {
      while (runner->innermost) runner->destroy_innermost();
    }
  }

 private:
  Runners living;
};

std::shared_ptr<Runner> Runner::start(Aggregate& aggregate, Process process) {
  auto runner = std::make_shared<Runner>(&aggregate);
  Runners& living = Roster::of(aggregate);
  runner->call(std::move(process));
  runner->place = living.insert(living.begin(), runner);
  runner->run();
  return runner;
}

void Runner::call(Process process) {
  if (!process.frame) throw Error("a Process can be started or awaited only once; call its function again");
  process.frame.promise() = {.runner = this, .caller = innermost};
  innermost = std::exchange(process.frame, {});
}

void Runner::throw_kept_exception() {
  if (exception) std::rethrow_exception(std::exchange(exception, nullptr));
}

bool Runner::begin(Wait& wait) {
  const bool interrupted = contacted && !contacted->interrupts.empty();
  wait.outcome = interrupted ? Wait::Outcome::interrupted : Wait::Outcome::met;
  if (interrupted || wait.attempt()) return false;
  if (wait.has_timeout) {
    set_priority(wait.timeout_priority());
    after(wait.timeout);
  }
  wait.enter();
  waiting = &wait;
  return true;
}

void Runner::wake() {
  waiting = nullptr;
  set_priority(0);
  after(Duration());
}

std::uint64_t Runner::interrupt(std::function<void(Duration)> raise) {
  const std::uint64_t number = ++contact().interrupts_made;
  contacted->interrupts.push_back({std::move(raise), number, waiting != nullptr});
  if (waiting == nullptr) return number;
  Wait& wait = *waiting;
  wait.outcome = Wait::Outcome::interrupted;
  if (pending()) wait.timeout = std::max(due() - owner->now(), Duration());
  wake();
  wait.give_up();
  return number;
}

void Runner::withdraw(std::uint64_t interrupt) {
  contact().interrupts.remove_if(
      [&](const Interrupt& one) { return one.number == interrupt && !one.ended_wait; });
}

void Runner::throw_interrupt(Duration left) {
  const Interrupt oldest = std::move(contacted->interrupts.front());
  contacted->interrupts.pop_front();
  oldest.raise(left);
  __builtin_unreachable();
}

Runner::Contact& Runner::contact() {
  if (!contacted) contacted = std::make_unique<Contact>();
  return *contacted;
}

void Runner::happen() {
  if (Wait* wait = std::exchange(waiting, nullptr)) {
    wait->outcome = wait->conclude() ? Wait::Outcome::met : Wait::Outcome::timed_out;
    cancel();
  }
  run();
}

// Every call and return comes back to this loop, so the machine's stack does not grow with them.
void Runner::run() {
  while (innermost) {
    const Process::Frame frame = innermost;
    frame.resume();
    if (frame.done()) {
      destroy_innermost();
    } else if (frame == innermost) {
      return;
    }
  }
  finish();
}

void Runner::destroy_innermost() { std::exchange(innermost, innermost.promise().caller).destroy(); }

void Runner::finish() {
  const std::shared_ptr<Runner> until_return = std::move(*place);
  Roster::of(*owner).erase(place);
  ended = true;
  if (contacted) {
    contacted->interrupts.clear();
    contacted->joins.serve();
  }
  throw_kept_exception();
}

}  // namespace aggsim::methods
