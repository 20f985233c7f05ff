#include "aggregates/python/kernel/errors.hpp"

#include <cmath>

#include "aggregates/python/kernel/module.hpp"

namespace aggsim::python {
namespace {

// In the thread's own dict: the exception that a handler last raised, after the text that C was given for it.
constexpr const char* failure_key = "aggsim.failure";

// Makes it the error of the handler that is running, since no exception can pass through C.
void fail_handler(PyObject* text, PyObject* exception) {
  const Ref failure = tuple_of(share(text), share(exception));
  succeeded(PyDict_SetItemString(PyThreadState_GetDict(), failure_key, failure.get()));
  aggsim_fail(Text(text));
}

// The text of the last call's error, and the exception that caused it or None.
Ref take_error() {
  const char* taken = aggsim_take_error();
  Ref text = to_python(taken != nullptr ? taken : "");
  const Ref failure = share(PyDict_GetItemString(PyThreadState_GetDict(), failure_key));
  if (!failure) return tuple_of(std::move(text), none());
  succeeded(PyDict_DelItemString(PyThreadState_GetDict(), failure_key));
  const bool caused_it = succeeded(PyUnicode_Contains(text.get(), PyTuple_GetItem(failure.get(), 0))) != 0;
  return tuple_of(std::move(text), caused_it ? share(PyTuple_GetItem(failure.get(), 1)) : none());
}

}  // namespace

void raise_error() {
  const Ref error = take_error();
  PyObject* cause = PyTuple_GetItem(error.get(), 1);
  raise(cause != Py_None ? share(cause) : call(error_class, PyTuple_GetItem(error.get(), 0)));
}

double checked(double number) {
  if (const char* error = std::isnan(number) ? aggsim_take_error() : nullptr)
    raise(call(error_class, to_python(error).get()));
  return number;
}

void add_errors(Module& module) {
  const char* about = "Something that aggsim refuses.";
  error_class = own(PyErr_NewExceptionWithDoc("aggsim.errors.Error", about, nullptr, nullptr)).release();
  module.add("Error", share(error_class));
  module.add<&fail_handler>("fail(text, exception)");
  module.add<&take_error>("take_error()");
}

}  // namespace aggsim::python
