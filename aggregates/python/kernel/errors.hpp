#pragma once

#include <aggsim/aggsim.h>

#include "aggregates/python/kernel/object.hpp"

// Turns the errors of the C interface into exceptions.
namespace aggsim::python {

// The class aggsim.Error.
inline PyObject* error_class = nullptr;

// Raises the error of the last call: the exception of a handler, if that caused it, or else an Error.
[[noreturn, gnu::cold]] void raise_error();

// Each passes on the result of a call, or raises if that marks a failure.
template <class Count>
Count checked(Count status) {
  if (status < 0) raise_error();
  return status;
}

template <class Handle>
Handle present(Handle handle_or_pointer) {
  if (!handle_or_pointer) raise_error();
  return handle_or_pointer;
}

inline aggsim_time checked(aggsim_time time) {
  if (time.nanos < 0) raise_error();
  return time;
}

// NaN is a failure only if there is an error, since a signal may be NaN.
double checked(double number);

// For a destructor. A handle of another thread stays where it is.
inline void free_handle(aggsim_id owned) {
  if (aggsim_free(owned) < 0) aggsim_take_error();
}

}  // namespace aggsim::python
