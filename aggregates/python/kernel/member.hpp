#pragma once

#include "aggregates/python/kernel/home.hpp"

namespace aggsim::python {

// The base of every member. One that is declared in a class is only a pattern, and has no handle or home.
struct Member : Object {
  auto references() { return std::array{&its_home, &attribute, &part}; }

  // Both raise unless it is part of an aggregate.
  aggsim_id id() {
    if (handle == 0) unattached();
    return handle;
  }
  Home& home() {
    if (!its_home) unattached();
    return its_home.as<Home>();
  }

  aggsim_id handle = 0;
  Ref its_home;
  Ref attribute;  // Of a pattern: its name in the class.
  Ref part;       // What its class needs besides, such as the items of a store.

 private:
  [[noreturn, gnu::cold]] void unattached();
};

// What an aggregate has in place of a pattern, which `self.NAME` hides if the pattern has a `__get__`.
Ref copy_in(PyObject* aggregate, PyObject* pattern);

}  // namespace aggsim::python
