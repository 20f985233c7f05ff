// The module aggsim._engine: aggsim::Simulation for the class of that name in Python.
#include <unistd.h>

#include <array>

#include "tools/python/convert.hpp"

namespace aggsim::python_engine {
namespace {

constexpr const char* capsule_name = "aggsim._engine.Handle";

// Passes messages to Python, and turns an exception of a signal handler, such as KeyboardInterrupt, into a
// stop.
class PythonObserver : public Observer {
 public:
  explicit PythonObserver(PyObject* callable) : show(own(Py_BuildValue("O", callable))) {}

  void on_message(std::string_view line) override {
    call_python([&] {
      const std::string bytes(line);
      const Owned text(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
      if (text) const Owned nothing(PyObject_CallFunctionObjArgs(show.get(), text.get(), nullptr));
    });
  }

  void on_poll() override { call_python(&PyErr_CheckSignals); }

  std::stop_source stop;

 private:
  // An exception stays set in this thread's state, until the call into the engine returns.
  template <class Step>
  void call_python(const Step& step) {
    const PyGILState_STATE state = PyGILState_Ensure();
    if (PyErr_Occurred() == nullptr) step();
    if (PyErr_Occurred() != nullptr) stop.request_stop();
    PyGILState_Release(state);
  }

  Owned show;
};

struct Handle {
  std::shared_ptr<PythonObserver> observer;
  std::optional<Simulation> simulation;
  pid_t owner = getpid();
  bool is_busy = false;
};

// Lets other Python threads run meanwhile.
class WithoutLock {
 public:
  explicit WithoutLock(Handle& used) : handle(used) {
    handle.is_busy = true;
    thread = PyEval_SaveThread();
  }
  WithoutLock(const WithoutLock&) = delete;
  WithoutLock& operator=(const WithoutLock&) = delete;
  ~WithoutLock() {
    PyEval_RestoreThread(thread);
    handle.is_busy = false;
  }

 private:
  Handle& handle;
  PyThreadState* thread;
};

template <class Step>
decltype(auto) unlocked(Handle& handle, const Step& step) {
  const WithoutLock released(handle);
  return step();
}

void raise_error(const char* type, const char* what) {
  if (PyErr_Occurred() != nullptr) return;
  const Owned errors(PyImport_ImportModule("aggsim.errors"));
  const Owned kind(errors ? PyObject_GetAttrString(errors.get(), type) : nullptr);
  if (kind) PyErr_Format(kind.get(), "%s", what);
}

template <class Step>
PyObject* guarded(const Step& step) noexcept {
  try {
    Owned result = step();
    return PyErr_Occurred() == nullptr ? result.release() : nullptr;
  } catch (const PythonError&) {
    return nullptr;
  } catch (const Simulation::ModelError& error) {
    raise_error("ModelError", error.what());
  } catch (const Simulation::RunError& error) {
    raise_error("RunError", error.what());
  } catch (const std::exception& error) {
    raise_error("Error", error.what());
  }
  return nullptr;
}

Owned none() { return own(Py_BuildValue("")); }

Handle& handle_in(PyObject* capsule) {
  auto* handle = static_cast<Handle*>(PyCapsule_GetPointer(capsule, capsule_name));
  if (handle == nullptr) throw PythonError();
  if (handle->is_busy) throw Error("the simulation is in use; call it from one thread at a time");
  return *handle;
}

void destroy_handle(PyObject* capsule) {
  auto* handle = static_cast<Handle*>(PyCapsule_GetPointer(capsule, capsule_name));
  // A forked copy must leave the hosts to the process that started them.
  if (handle->owner == getpid()) delete handle;
}

PyObject* start_simulation(PyObject*, PyObject* arguments) {
  return guarded([&] {
    PyObject* name = nullptr;
    PyObject* text = nullptr;
    PyObject* given = nullptr;
    PyObject* show = nullptr;
    if (PyArg_ParseTuple(arguments, "OOO!O", &name, &text, &PyDict_Type, &given, &show) == 0)
      throw PythonError();
    auto handle = std::make_unique<Handle>(Handle{std::make_shared<PythonObserver>(show)});
    Simulation::Options options = options_from(given);
    options.observer = handle->observer;
    options.stop = handle->observer->stop.get_token();
    const bool is_file = text == Py_None;
    const Simulation::ModelText model{is_file ? "" : text_from(text), text_from(name)};
    unlocked(*handle, [&] {
      is_file ? handle->simulation.emplace(model.name, options) : handle->simulation.emplace(model, options);
    });
    return own(PyCapsule_New(handle.release(), capsule_name, &destroy_handle));
  });
}

PyObject* close_simulation(PyObject*, PyObject* capsule) {
  return guarded([&] {
    Handle& handle = handle_in(capsule);
    if (handle.owner == getpid()) unlocked(handle, [&] { handle.simulation.reset(); });
    return none();
  });
}

// The arguments of a function, after its handle.
struct Call {
  Handle& handle;
  Simulation& simulation;
  PyObject* first;
  PyObject* second;
};

template <Owned (*Function)(Call), int Count>
PyObject* method(PyObject*, PyObject* arguments) {
  return guarded([&] {
    std::array<PyObject*, 3> given{};
    if (PyArg_UnpackTuple(arguments, "", Count + 1, Count + 1, given.data(), &given[1], &given[2]) == 0)
      throw PythonError();
    Handle& handle = handle_in(given[0]);
    if (handle.owner != getpid())
      throw Error("the simulation belongs to the process that started it; start one in each process");
    if (!handle.simulation) throw Error("the simulation has been closed");
    return Function({handle, *handle.simulation, given[1], given[2]});
  });
}

Owned state_of(Call call) {
  return own(Py_BuildValue("NNN", to_python(call.simulation.now()).release(),
                           PyBool_FromLong(call.simulation.running() ? 1 : 0),
                           PyBool_FromLong(call.handle.observer->stop.stop_requested() ? 1 : 0)));
}

Owned ports_of(Call call) { return to_tuple(call.simulation.inputs(), call.simulation.outputs()); }

Owned unit_of(Call call) { return to_python(Time(call.simulation.clock().unit.one())); }

Owned send_value(Call call) {
  call.simulation.send(text_from(call.first), value_from(call.second));
  return none();
}

template <void (Simulation::*Advance)(std::string_view)>
Owned advance_clock(Call call) {
  const std::string time = text_from(call.first);
  unlocked(call.handle, [&] { (call.simulation.*Advance)(time); });
  return none();
}

Owned last_signal(Call call) {
  const std::optional<Simulation::Signal> signal = call.simulation.get(text_from(call.first));
  return signal ? to_python(*signal) : none();
}

Owned take_signals(Call call) { return to_python(call.simulation.take(text_from(call.first))); }

Owned take_snapshot(Call call) {
  const Simulation::Snapshot snapshot = unlocked(call.handle, [&] { return call.simulation.statistics(); });
  return to_tuple(snapshot.statistics, snapshot.unavailable);
}

Owned finish_run(Call call) {
  const Simulation::Results& results = *unlocked(call.handle, [&] { return &call.simulation.finish(); });
  return to_tuple(results.json, results.summary, results.table, results.records);
}

Owned reset_run(Call call) {
  const Simulation::Changes changes = changes_from(call.first);
  unlocked(call.handle, [&] { call.simulation.reset(changes); });
  return none();
}

std::array functions{
    PyMethodDef{"start", &start_simulation, METH_VARARGS},
    PyMethodDef{"close", &close_simulation, METH_O},
    PyMethodDef{"state", &method<state_of, 0>, METH_VARARGS},
    PyMethodDef{"ports", &method<ports_of, 0>, METH_VARARGS},
    PyMethodDef{"unit", &method<unit_of, 0>, METH_VARARGS},
    PyMethodDef{"send", &method<send_value, 2>, METH_VARARGS},
    PyMethodDef{"advance", &method<advance_clock<&Simulation::advance>, 1>, METH_VARARGS},
    PyMethodDef{"advance_to", &method<advance_clock<&Simulation::advance_to>, 1>, METH_VARARGS},
    PyMethodDef{"get", &method<last_signal, 1>, METH_VARARGS},
    PyMethodDef{"take", &method<take_signals, 1>, METH_VARARGS},
    PyMethodDef{"statistics", &method<take_snapshot, 0>, METH_VARARGS},
    PyMethodDef{"finish", &method<finish_run, 0>, METH_VARARGS},
    PyMethodDef{"reset", &method<reset_run, 1>, METH_VARARGS},
    PyMethodDef{},
};

PyModuleDef definition{PyModuleDef_HEAD_INIT, "aggsim._engine", nullptr, 0, functions.data()};

}  // namespace
}  // namespace aggsim::python_engine

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): Python chooses the name.
PyMODINIT_FUNC PyInit__engine() { return PyModule_Create(&aggsim::python_engine::definition); }
