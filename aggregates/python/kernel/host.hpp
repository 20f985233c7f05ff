#pragma once

#include <aggsim/aggsim.h>

#include "aggregates/python/kernel/values.hpp"

namespace aggsim::python {

// A type of aggregate, from a tuple (name, about, create). `create` gets the handle of each new aggregate,
// and reports its own exceptions.
class TypeSpec {
 public:
  explicit TypeSpec(PyObject* tuple);
  // It is valid as long as this is.
  aggsim_type to_c() const;

 private:
  Text name;
  Text about;
  Ref create;
};

}  // namespace aggsim::python
