#include "tools/python/convert.hpp"

namespace aggsim::python_engine {
namespace {

template <class Number>
Number checked(Number number) {
  if (PyErr_Occurred() != nullptr) throw PythonError();
  return number;
}

double real_from(PyObject* object) { return checked(PyFloat_AsDouble(object)); }

std::uint64_t whole_from(PyObject* object) { return checked(PyLong_AsUnsignedLongLong(object)); }

std::string bytes_from(PyObject* object) {
  char* bytes = nullptr;
  Py_ssize_t size = 0;
  if (PyBytes_AsStringAndSize(object, &bytes, &size) != 0) throw PythonError();
  return {bytes, static_cast<std::size_t>(size)};
}

// Leaves `target` as it is if the dict lacks the key.
template <class Target, class Read>
void read_key(PyObject* dict, const char* key, Target& target, const Read& read) {
  if (PyObject* item = PyDict_GetItemString(dict, key)) target = read(item);
}

template <auto Read>
auto map_from(PyObject* dict) {
  std::map<std::string, decltype(Read(dict))> items;
  PyObject* key = nullptr;
  PyObject* item = nullptr;
  for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, &item) != 0;)
    items.emplace(text_from(key), Read(item));
  return items;
}

// What a start and a reset have in common.
template <class Settings>
Settings settings_from(PyObject* dict) {
  Settings settings;
  read_key(dict, "seed", settings.seed, whole_from);
  read_key(dict, "replication", settings.replication, whole_from);
  read_key(dict, "set", settings.set, map_from<text_from>);
  read_key(dict, "inputs", settings.inputs, map_from<value_from>);
  return settings;
}

}  // namespace

Owned own(PyObject* object) {
  if (object == nullptr) throw PythonError();
  return Owned(object);
}

std::string text_from(PyObject* object) {
  if (PyUnicode_Check(object) == 0) {
    PyErr_Format(PyExc_TypeError, "a text is needed here, not %R", object);
    throw PythonError();
  }
  return bytes_from(own(PyUnicode_AsEncodedString(object, "utf-8", "surrogateescape")).get());
}

Simulation::Value value_from(PyObject* object) {
  if (PyUnicode_Check(object) != 0) return Simulation::Json{text_from(object)};
  if (PyTuple_Check(object) == 0) return real_from(object);
  return Simulation::Serialised{text_from(checked(PyTuple_GetItem(object, 0))),
                                bytes_from(checked(PyTuple_GetItem(object, 1)))};
}

Simulation::Changes changes_from(PyObject* dict) { return settings_from<Simulation::Changes>(dict); }

Simulation::Options options_from(PyObject* dict) {
  auto options = settings_from<Simulation::Options>(dict);
  read_key(dict, "until", options.until, text_from);
  read_key(dict, "step", options.step, text_from);
  read_key(dict, "group", options.group, text_from);
  read_key(dict, "transport", options.transport, text_from);
  read_key(dict, "trace", options.trace, text_from);
  read_key(dict, "records", options.records, text_from);
  read_key(dict, "install", options.install, text_from);
  read_key(dict, "realtime", options.realtime, real_from);
  read_key(dict, "connect_timeout", options.connect_timeout, real_from);
  read_key(dict, "restarts", options.restarts, whole_from);
  read_key(dict, "journal_limit", options.journal_limit, real_from);
  read_key(dict, "kept_bytes", options.kept_bytes, whole_from);
  read_key(dict, "in_process", options.in_process, [](PyObject* item) { return item == Py_True; });
  read_key(dict, "environment", options.environment, map_from<text_from>);
  return options;
}

Owned to_python(const std::string& text) {
  return own(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

// Nanoseconds may pass 64 bits, and whole seconds do not.
Owned to_python(Time time) {
  return own(Py_BuildValue("LL", static_cast<long long>(time.ns() / nanoseconds_per_second),
                           static_cast<long long>(time.ns() % nanoseconds_per_second)));
}

Owned to_python(const Simulation::Signal& signal) {
  return signal.json.empty() ? to_tuple(signal.time, signal.number) : to_tuple(signal.time, signal.json);
}

Owned to_python(const Simulation::Port& port) { return to_tuple(port.name, port.type, port.unit); }

Owned to_python(std::optional<double> number) {
  return own(number ? PyFloat_FromDouble(*number) : Py_BuildValue(""));
}

}  // namespace aggsim::python_engine
