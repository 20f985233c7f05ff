#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aggregates/python/kernel/object.hpp"

namespace aggsim::python {

// Matches the arguments of a call to the parameters of a function.
class Signature {
 public:
  // As Python writes it: "hold(duration, *, priority=0)". Defaults are only shown; the function applies them.
  explicit Signature(std::string_view text);

  // Each puts the arguments into `slots`, which has a null for each parameter, or raises TypeError.
  void match(PyObject* const* values, Py_ssize_t count, PyObject* keywords, PyObject** slots) const {
    if (keywords != nullptr || count < required || count > positional)
      return match_by_name(values, count, keywords, slots);
    for (Py_ssize_t i = 0; i < count; ++i) slots[i] = values[i];
  }
  void match(PyObject* tuple, PyObject* dict, PyObject** slots) const;

  std::string name;

 private:
  void match_by_name(PyObject* const* values, Py_ssize_t count, PyObject* keywords, PyObject** slots) const;
  void check_count(Py_ssize_t count) const;
  void place(PyObject* keyword, PyObject* value, PyObject** slots) const;
  void check_complete(PyObject** slots) const;

  std::vector<PyObject*> parameters;  // Their names.
  Py_ssize_t required = 0;
  Py_ssize_t positional = 0;
};

}  // namespace aggsim::python
