#include "aggregates/python/kernel/wait.hpp"

#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

// Gives the wait if the process must yield it, and null once it is over, with StopIteration set if it has a
// value.
Ref advance_wait(Wait& wait) {
  if (wait.kind == nullptr) return {};
  const Wait::Stage stage = std::exchange(wait.stage, Wait::Stage::over);
  if (stage == Wait::Stage::made) {
    wait.kind->ask(wait);
    wait.stage = Wait::Stage::asked;
    return share(wait.self());
  }
  Task* task = Task::running;
  if (stage == Wait::Stage::over || task == nullptr)
    raise(PyExc_RuntimeError, "cannot reuse already awaited coroutine");
  if (task->outcome != AGGSIM_MET) {
    const Ref exception = task->exception_of_wait();
    if (wait.kind->unmet != nullptr) wait.kind->unmet(wait);
    // With no C++ exception, since a model may time out as often as it is served.
    PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  } else if (const Ref value = wait.kind->met != nullptr ? wait.kind->met(wait) : Ref()) {
    PyErr_SetObject(PyExc_StopIteration, call(PyExc_StopIteration, value.get()).get());
  }
  return {};
}

Ref send_to_wait(Wait& wait, PyObject*) {
  Ref yielded = advance_wait(wait);
  if (!yielded && PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_StopIteration);
  return yielded;
}

void close_wait(Wait& wait) { wait.stage = Wait::Stage::over; }

void throw_into_wait(Wait& wait, PyObject* exception) {
  close_wait(wait);
  raise(PyExceptionClass_Check(exception) ? call(exception) : share(exception));
}

Ref same_wait(Wait& wait) { return share(wait.self()); }

}  // namespace

Wait::~Wait() {
  if (stage != Stage::made) return;
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  if (PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "coroutine '%s' was never awaited", kind->name) < 0)
    PyErr_WriteUnraisable(nullptr);
  PyErr_Restore(type, value, traceback);
}

Ref make_wait(const WaitKind& kind, const aggsim_wait& how, PyObject* subject) {
  Ref made = make<Wait>();
  Wait& wait = made.as<Wait>();
  wait.kind = &kind;
  wait.how = how;
  wait.subject = share(subject);
  wait.stage = Wait::Stage::made;
  return made;
}

Ref no_wait() {
  static PyObject* const with_no_kind = make<Wait>().release();
  return share(with_no_kind);
}

int priority_of(PyObject* priority) {
  return priority != nullptr && from_python<bool>(priority) ? small_of(priority) : 0;
}

aggsim_wait options_of(const Home& home, PyObject* timeout, PyObject* priority) {
  if (!is_given(timeout)) return {priority_of(priority)};
  return {priority_of(priority), 1, duration_of(timeout, home.id)};
}

void add_wait(Module& module) {
  Class<Wait>("aggsim._kernel._Wait", "One wait of a process. Await it.")
      .method<&send_to_wait>("send(value)")
      .method<&throw_into_wait>("throw(exception)")
      .method<&close_wait>("close()")
      .slot<&same_wait>(Py_am_await)
      .slot<&same_wait>(Py_tp_iter)
      .slot<&advance_wait>(Py_tp_iternext)
      .sealed()
      .add_to(module);
}

}  // namespace aggsim::python
