#pragma once

#include "aggregates/python/kernel/errors.hpp"

// The classes Duration and Time.
namespace aggsim::python {

// A whole number of nanoseconds. It is an int of Python's, so arithmetic cannot overflow.
struct NanosecondCount : Object {
  Ref ns{PyLong_FromLong(0)};
};

struct DurationValue : NanosecondCount {};
struct TimeValue : NanosecondCount {};

// Both raise if the time marks a failure.
Ref make_duration(aggsim_time length);
Ref make_time(aggsim_time time);

aggsim_time to_c(const NanosecondCount& count);
// Of a Duration, a timedelta, a text such as "90 s", or a number of the aggregate's clock units.
aggsim_time duration_of(PyObject* length, aggsim_id aggregate);
// The same, or of a Time.
aggsim_time time_of(PyObject* time, aggsim_id aggregate);

}  // namespace aggsim::python
