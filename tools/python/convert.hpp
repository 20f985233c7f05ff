#pragma once

#include <Python.h>

#include <aggsim/simulation.hpp>
#include <memory>

// Between Python's objects and the engine's values. _engine.pyi gives the Python side of each.
namespace aggsim::python_engine {

// Python's error indicator has been set.
struct PythonError {};

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

// Takes a new reference. Throws PythonError if it is null.
Owned own(PyObject* object);

std::string text_from(PyObject* object);
Simulation::Value value_from(PyObject* object);
Simulation::Changes changes_from(PyObject* dict);
Simulation::Options options_from(PyObject* dict);

Owned to_python(const std::string& text);
Owned to_python(Time time);
Owned to_python(const Simulation::Signal& signal);
Owned to_python(const Simulation::Port& port);
Owned to_python(std::optional<double> number);

template <class Item>
Owned to_python(const std::vector<Item>& items) {
  Owned list = own(PyList_New(0));
  for (const Item& item : items) {
    if (PyList_Append(list.get(), to_python(item).get()) != 0) throw PythonError();
  }
  return list;
}

template <class Item>
Owned to_python(const std::map<std::string, Item>& items) {
  Owned dict = own(PyDict_New());
  for (const auto& [key, item] : items) {
    if (PyDict_SetItem(dict.get(), to_python(key).get(), to_python(item).get()) != 0) throw PythonError();
  }
  return dict;
}

template <class... Items>
Owned to_tuple(const Items&... items) {
  return own(PyTuple_Pack(sizeof...(items), to_python(items).get()...));
}

}  // namespace aggsim::python_engine
