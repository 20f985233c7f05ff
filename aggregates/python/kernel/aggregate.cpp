// The base of the class Aggregate. It has no fields, so that a user's class may have any other base.
#include "aggregates/python/kernel/entity.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"
#include "aggregates/python/kernel/wait.hpp"

namespace aggsim::python {
namespace {

// The aggregate keeps it alive.
Home& home_of(Object& aggregate) {
  static PyObject* const name = interned("_home");
  return from_python<Home&>(own(PyObject_GetAttr(aggregate.self(), name)).get());
}

Ref current_time(Object& aggregate) { return make_time(aggsim_now(home_of(aggregate).id)); }
Ref clock_unit(Object& aggregate) { return make_duration(aggsim_units(home_of(aggregate).id, 1)); }
Ref new_entity(Object& aggregate) { return make_entity(aggsim_create_entity(home_of(aggregate).id)); }
Ref start_process(Object& aggregate, PyObject* process) { return start(home_of(aggregate), process); }

void promise_quiet(Object& aggregate, PyObject* time) {
  const aggsim_id id = home_of(aggregate).id;
  checked(aggsim_quiet_until(id, time_of(time, id)));
}

constexpr WaitKind holding{"hold",
                           [](Wait& wait) { checked(aggsim_hold(wait.how.timeout, wait.how.priority)); }};

Ref hold_for(Object& aggregate, PyObject* duration, PyObject* priority) {
  const aggsim_time length = duration_of(duration, home_of(aggregate).id);
  return make_wait(holding, {priority_of(priority), 1, length});
}

void ask_until(Wait& wait) {
  checked(aggsim_until(&run_test, &wait.subject.as<Callback>(), &wait.how));
  Task::running->test = share(wait.subject.get());
}

constexpr WaitKind testing{"until", &ask_until};

Ref wait_until(Object& aggregate, PyObject* test, PyObject* timeout, PyObject* priority) {
  if (PyCallable_Check(test) == 0)
    raise(PyExc_TypeError, "`until` needs a test, such as `lambda: self.level > 3`, not %R", test);
  Home& home = home_of(aggregate);
  return make_wait(testing, options_of(home, timeout, priority), make_callback(home, test).get());
}

}  // namespace

void add_aggregate(Module& module) {
  ClassBuilder("aggsim._kernel.Aggregate", "")
      .property<&current_time>("now")
      .property<&clock_unit>("unit", "What a bare number means as a duration.")
      .method<&new_entity>("_create_entity()")
      .method<&promise_quiet>(
          "quiet_until(time)",
          "Promises to send nothing before that time, whatever arrives, so that others need not wait.")
      .method<&start_process>("start(process)",
                              "Runs a process to its first wait, and keeps it until it ends.")
      .method<&hold_for>("hold(duration, *, priority=0)", "Waits until that time has passed.")
      .method<&wait_until>("until(test, *, timeout=None, priority=0)",
                           "Waits until the test is true. Every scan calls it, and it must change nothing.")
      .add_to(module);
}

}  // namespace aggsim::python
