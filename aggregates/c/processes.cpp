#include "aggregates/c/processes.hpp"

namespace aggsim::c {

aggsim_id ForeignProcess::start(Foreign& aggregate, aggsim_step step, void* data) {
  auto process = std::make_unique<ForeignProcess>(aggregate, step, data);
  const aggsim_id handle = process->id();
  ForeignProcess& started = *process;
  Task task = aggregate.start(drive(std::move(process)));
  if (!task.done()) started.task = std::move(task);
  return handle;
}

ForeignProcess& ForeignProcess::running() {
  const Callback* caller = Callback::current();
  if (caller == nullptr || caller->process == nullptr) throw Misuse("only a process can wait");
  return *caller->process;
}

ForeignProcess::~ForeignProcess() {
  while (!claims.empty()) claims.pop_back();
}

void ForeignProcess::check_nothing_asked() const {
  if (asked || asked_hold) throw Misuse("a process can ask for only one wait in each step");
}

void ForeignProcess::ask(Process wait) {
  check_nothing_asked();
  asked.emplace(std::move(wait));
}

void ForeignProcess::ask_to_hold(Duration duration, int priority) {
  check_nothing_asked();
  asked_hold = {priority, duration};
}

bool ForeignProcess::take_step() {
  asked.reset();
  asked_hold.reset();
  Callback callback(&home, this);
  if (refusal) callback.error = std::exchange(refusal, std::nullopt);
  step(data, std::exchange(outcome, AGGSIM_MET));
  callback.conclude();
  return asked || asked_hold;
}

Process ForeignProcess::drive(std::unique_ptr<ForeignProcess> self) {
  while (self->take_step()) {
    try {
      if (self->asked_hold) {
        co_await hold(*self->asked_hold->timeout, self->asked_hold->priority);
      } else {
        Process wait = std::move(*self->asked);
        co_await std::move(wait);
      }
    } catch (const Preempted& loss) {
      self->outcome = AGGSIM_PREEMPTED;
      self->time_left = loss.left;
      self->preemption = std::make_unique<Preempted>(loss);
    } catch (const Interrupted& interrupt) {
      self->outcome = AGGSIM_INTERRUPTED;
      self->time_left = interrupt.left;
    } catch (const HandlerFailure&) {
      throw;
    } catch (const Error& error) {
      self->outcome = AGGSIM_REFUSED;
      self->refusal = error.what();
    }
  }
}

WaitOptions from_c(const aggsim_wait* how) {
  if (how == nullptr) return {};
  return {how->priority, how->has_timeout != 0 ? std::optional(from_c(how->timeout)) : std::nullopt};
}

}  // namespace aggsim::c

using namespace aggsim;
using namespace aggsim::c;

namespace {

// The handle of a process that has ended names nothing, and stands for a task that is done.
Task task_of(aggsim_id process) {
  if (process != no_handle && Object::find(process) == nullptr) return {};
  return to_act_on<ForeignProcess>(process).task;
}

Process testing(ForeignProcess& process, aggsim_test test, void* data, WaitOptions how) {
  const auto is_true = [test, data] { return holds(test, data); };
  const bool met = co_await until(is_true, how);
  process.conclude(met);
}

Process joining(ForeignProcess& process, Task task, WaitOptions how) {
  const bool met = co_await task.join(how);
  process.conclude(met);
}

}  // namespace

aggsim_id aggsim_start(aggsim_id self, aggsim_step step, void* data) {
  return guarded(no_handle, [&] {
    return ForeignProcess::start(find<Foreign>(self).acting(), required(step, "the step"), data);
  });
}

int aggsim_interrupt(aggsim_id process) {
  return guarded(failed, [&] { task_of(process).interrupt(); });
}

int aggsim_hold(aggsim_time duration, int priority) {
  return guarded(failed, [&] { ForeignProcess::running().ask_to_hold(from_c(duration), priority); });
}

int aggsim_until(aggsim_test test, void* data, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& process = ForeignProcess::running();
    process.ask(testing(process, required(test, "the test"), data, from_c(how)));
  });
}

int aggsim_join(aggsim_id process, const aggsim_wait* how) {
  return guarded(failed, [&] {
    ForeignProcess& waiter = ForeignProcess::running();
    waiter.ask(joining(waiter, task_of(process), from_c(how)));
  });
}

aggsim_time aggsim_time_left() {
  return guarded(no_time, [] { return to_c(ForeignProcess::running().time_left); });
}
