#include "aggregates/python/kernel/task.hpp"

#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"
#include "aggregates/python/kernel/wait.hpp"

namespace aggsim::python {
namespace {

PyTypeObject* coroutine_class = nullptr;
PyObject* coroutine_send = nullptr;  // Its method, looked up once.

bool is_process(PyObject* object) {
  return Py_TYPE(object) == coroutine_class || Py_TYPE(object) == class_of<Wait>;
}

// Gives its coroutine. The home may have held the last reference to the task.
Ref retire(Task& task) {
  Ref process = std::move(task.process);
  task.home.as<Home>().tasks.erase(task.place);
  return process;
}

// Clears the StopIteration with which a coroutine has ended, and gives its value.
Ref take_returned() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  const Ref owned_type(type), owned_traceback(traceback);
  Ref returned(value);
  if (!returned) return none();
  // Before Python 3.12, the value may not have been wrapped in the exception.
  if (PyExceptionInstance_Check(value) == 0) return returned;
  return own(PyObject_GetAttrString(value, "value"));
}

void resume(Task& task) {
  PyObject* process = task.process.get();
  Ref awaited(Py_TYPE(process) == coroutine_class
                  ? PyObject_CallFunctionObjArgs(coroutine_send, process, Py_None, nullptr)
                  : PyObject_CallMethod(process, "send", "O", Py_None));
  while (awaited && Py_TYPE(awaited.get()) != class_of<Wait>) {
    const char* why = "a process can await only aggsim's waits; for a delay, await self.hold(...)";
    awaited =
        Ref(PyObject_CallMethod(process, "throw", "(O)", call(PyExc_TypeError, to_python(why).get()).get()));
  }
  if (awaited) return;
  if (PyErr_Occurred() != PyExc_StopIteration) throw Raised();
  task.result = take_returned();
  retire(task);
}

void take_step(void* data, int outcome) noexcept {
  Task& task = *static_cast<Task*>(data);
  const Ref kept = share(task.self());
  Task* outer = std::exchange(Task::running, &task);
  task.outcome = outcome;
  task.home.as<Home>().run([&] { resume(task); });
  Task::running = outer;
}

void close_process(const Ref& process) {
  if (!Ref(PyObject_CallMethod(process.get(), "close", nullptr))) {
    if (PyErr_ExceptionMatches(PyExc_Exception) == 0) throw Raised();
    PyErr_Clear();
  }
}

bool is_done(const Task& task) { return !task.process; }

void interrupt_task(Task& task, PyObject* cause) {
  if (is_done(task)) return;
  checked(aggsim_interrupt(task.id));
  if (!task.causes) task.causes = own(PyList_New(0));
  succeeded(PyList_Append(task.causes.get(), cause != nullptr ? cause : Py_None));
}

constexpr WaitKind joining{"join",
                           [](Wait& wait) { checked(aggsim_join(wait.subject.as<Task>().id, &wait.how)); },
                           [](Wait& wait) { return share(wait.subject.as<Task>().result.get()); }};

Ref join_task(Task& task, PyObject* timeout, PyObject* priority) {
  return make_wait(joining, options_of(task.home.as<Home>(), timeout, priority), task.self());
}

Ref await_task(Task& task) { return join_task(task, nullptr, nullptr); }

}  // namespace

Ref Task::exception_of_wait() {
  if (outcome == AGGSIM_REFUSED) raise_error();
  if (outcome == AGGSIM_TIMED_OUT) return own(PyObject_CallMethod(home.get(), "timed_out", nullptr));
  const Ref left = make_duration(aggsim_time_left());
  if (outcome == AGGSIM_PREEMPTED) {
    aggsim_preemption loss;
    checked(aggsim_read_preemption(&loss));
    const Ref facts = tuple_of(loss.by, loss.resource, make_time(loss.since), share(left.get()));
    return own(PyObject_CallMethod(home.get(), "preempted", "O", facts.get()));
  }
  const Ref cause = own(PyObject_CallMethod(causes.get(), "pop", "i", 0));
  return own(PyObject_CallMethod(home.get(), "interrupted", "OO", cause.get(), left.get()));
}

Ref start(Home& home, PyObject* process) {
  if (!is_process(process))
    raise(PyExc_TypeError, "a process is the call of an `async def`, such as self.work(), not %R", process);
  Ref made = make<Task>();
  Task& task = made.as<Task>();
  task.home = share(home.self());
  task.process = share(process);
  task.place = home.tasks.insert(home.tasks.end(), share(made.get()));
  task.id = aggsim_start(home.id, &take_step, &task);
  if (task.id != 0) return made;
  if (!is_done(task)) close_process(retire(task));
  raise_error();
}

void adopt(Home& home, PyObject* result) {
  if (is_process(result)) start(home, result);
}

void close_tasks(Home& home) {
  while (!home.tasks.empty()) close_process(retire(home.tasks.back().as<Task>()));
}

void add_task(Module& module) {
  Ref coroutine = import_from("types", "CoroutineType");
  coroutine_send = own(PyObject_GetAttrString(coroutine.get(), "send")).release();
  coroutine_class = reinterpret_cast<PyTypeObject*>(coroutine.release());
  Class<Task>("aggsim.processes.Task", "A process that has been started. Awaiting it gives what it returns.")
      .property<&is_done>("done")
      .method<&interrupt_task>("interrupt(cause=None)",
                               "Makes its wait raise Interrupted. Does nothing if it is done.")
      .method<&join_task>("join(*, timeout=None, priority=0)",
                          "Waits for its end, and gives what it returned.")
      .slot<&await_task>(Py_am_await)
      .generic()
      .sealed()
      .add_to(module);
}

}  // namespace aggsim::python
