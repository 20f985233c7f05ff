#include "aggregates/python/kernel/signature.hpp"

#include <algorithm>

namespace aggsim::python {

Signature::Signature(std::string_view text) : name(text.substr(0, text.find('('))) {
  bool by_keyword = false;
  for (text.remove_prefix(name.size() + 1); text.size() > 1;) {
    const std::string_view parameter = text.substr(0, std::min(text.find(", "), text.size() - 1));
    text.remove_prefix(std::min(parameter.size() + 2, text.size()));
    if (parameter == "*") {
      by_keyword = true;
      continue;
    }
    const std::size_t equals = parameter.find('=');
    parameters.push_back(interned(std::string(parameter.substr(0, equals)).c_str()));
    if (equals == std::string_view::npos) ++required;
    if (!by_keyword) ++positional;
  }
}

void Signature::match_by_name(PyObject* const* values, Py_ssize_t count, PyObject* keywords,
                              PyObject** slots) const {
  check_count(count);
  std::copy_n(values, count, slots);
  const Py_ssize_t named = keywords != nullptr ? PyTuple_Size(keywords) : 0;
  for (Py_ssize_t i = 0; i < named; ++i) place(PyTuple_GetItem(keywords, i), values[count + i], slots);
  check_complete(slots);
}

void Signature::match(PyObject* tuple, PyObject* dict, PyObject** slots) const {
  const Py_ssize_t count = PyTuple_Size(tuple);
  check_count(count);
  for (Py_ssize_t i = 0; i < count; ++i) slots[i] = PyTuple_GetItem(tuple, i);
  PyObject *keyword = nullptr, *value = nullptr;
  for (Py_ssize_t position = 0; dict != nullptr && PyDict_Next(dict, &position, &keyword, &value) != 0;)
    place(keyword, value, slots);
  check_complete(slots);
}

void Signature::check_count(Py_ssize_t count) const {
  if (count > positional) {
    raise(PyExc_TypeError, "%s() takes at most %zd positional argument%s, but was given %zd", name.c_str(),
          positional, positional == 1 ? "" : "s", count);
  }
}

void Signature::place(PyObject* keyword, PyObject* value, PyObject** slots) const {
  // A keyword that is written in the call is interned.
  auto found = std::find(parameters.begin(), parameters.end(), keyword);
  if (found == parameters.end()) {
    found = std::find_if(parameters.begin(), parameters.end(),
                         [&](PyObject* parameter) { return PyUnicode_Compare(parameter, keyword) == 0; });
  }
  if (found == parameters.end())
    raise(PyExc_TypeError, "%s() got an unexpected keyword argument %R", name.c_str(), keyword);
  if (std::exchange(slots[found - parameters.begin()], value) != nullptr)
    raise(PyExc_TypeError, "%s() got multiple values for argument %R", name.c_str(), keyword);
}

void Signature::check_complete(PyObject** slots) const {
  for (Py_ssize_t i = 0; i < required; ++i) {
    if (slots[i] == nullptr)
      raise(PyExc_TypeError, "%s() is missing the required argument %R", name.c_str(), parameters[i]);
  }
}

}  // namespace aggsim::python
