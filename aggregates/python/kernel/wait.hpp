#pragma once

#include <cstdint>

#include "aggregates/python/kernel/task.hpp"

namespace aggsim::python {

struct Wait;

// What one kind of wait does. Each function runs in the process that waits, and may raise.
struct WaitKind {
  const char* name;
  void (*ask)(Wait&);
  Ref (*met)(Wait&) = nullptr;     // Gives the value of the `await`, if that is not None.
  void (*unmet)(Wait&) = nullptr;  // Before a time-out or an interrupt is raised.
};

// What `hold`, `take` and the like give. It is a coroutine that does nothing until it is awaited or started.
// It then asks the kernel for its wait and yields itself, and when it is resumed, gives or raises the
// outcome.
struct Wait : Object {
  enum class Stage { made, asked, over };

  ~Wait();
  auto references() { return std::array{&subject, &item}; }

  const WaitKind* kind = nullptr;
  aggsim_wait how{};
  // These four are for the kind to use.
  Ref subject;
  Ref item;
  std::int64_t number = 0;
  double quantity = 0;
  Stage stage = Stage::over;
};

Ref make_wait(const WaitKind& kind, const aggsim_wait& how, PyObject* subject = nullptr);
// What can be awaited any number of times, and gives None at once.
Ref no_wait();

// Of optional arguments.
int priority_of(PyObject* priority);
aggsim_wait options_of(const Home& home, PyObject* timeout, PyObject* priority);

}  // namespace aggsim::python
