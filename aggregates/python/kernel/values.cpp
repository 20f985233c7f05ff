#include "aggregates/python/kernel/values.hpp"

#include <cstring>

#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {

Text::Text(PyObject* text) {
  if (!PyUnicode_Check(text)) raise(PyExc_TypeError, "a text is needed here, not %R", text);
  encoded = own(PyUnicode_AsEncodedString(text, nullptr, "surrogateescape"));
  if (bytes_in(encoded.get()).find('\0') != std::string_view::npos)
    raise(PyExc_ValueError, "a text cannot hold a null character: %R", text);
}

std::string_view bytes_in(PyObject* bytes) {
  char* first = nullptr;
  Py_ssize_t size = 0;
  succeeded(PyBytes_AsStringAndSize(bytes, &first, &size));
  return {first, static_cast<std::size_t>(size)};
}

bool is_number(PyObject* value) {
  static PyObject* const to_float = interned("__float__");
  return PyFloat_CheckExact(value) || PyLong_CheckExact(value) || PyObject_HasAttr(value, to_float) != 0;
}

double real_of(PyObject* value) {
  if (!is_number(value)) raise(PyExc_TypeError, "a number is needed here, not %R", value);
  const double number = PyLong_CheckExact(value) ? PyLong_AsDouble(value) : PyFloat_AsDouble(value);
  if (number == -1 && PyErr_Occurred() != nullptr) throw Raised();
  return number;
}

int small_of(PyObject* value) {
  int overflow = 1;
  const long number = PyLong_Check(value) ? PyLong_AsLongAndOverflow(value, &overflow) : 0;
  if (overflow != 0 || !std::in_range<int>(number))
    raise(PyExc_ValueError, "a whole number between -2**31 and 2**31 is needed here, not %R", value);
  return static_cast<int>(number);
}

void wrong_class(PyObject* value, PyTypeObject* wanted) {
  const Ref name = own(PyObject_GetAttrString(reinterpret_cast<PyObject*>(wanted), "__name__"));
  const char* article = std::strchr("AEIOU", *Text(name.get())) != nullptr ? "an" : "a";
  raise(PyExc_TypeError, "%s %U is needed here, not %R", article, name.get(), value);
}

Ref to_python(const char* text) {
  return own(PyUnicode_DecodeUTF8(text, static_cast<Py_ssize_t>(std::strlen(text)), "surrogateescape"));
}

void add_values(Module& module) {
  module.add<&real_of>("real(value)");
  module.add<&small_of>("small(value)");
}

}  // namespace aggsim::python
