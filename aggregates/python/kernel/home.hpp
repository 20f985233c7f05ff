#pragma once

#include <array>
#include <list>

#include "aggregates/python/kernel/errors.hpp"

namespace aggsim::python {

// The kernel's side of one aggregate. It keeps alive all that the kernel points to. The Python class that
// derives from it describes failures, and makes the exceptions of waits.
struct Home : Object {
  auto references() { return std::array{&kept}; }
  void keep(const Ref& object) const { succeeded(PyList_Append(kept.get(), object.get())); }

  // The body of each function that the kernel calls. An exception becomes the error of that handler.
  template <class Body>
  void run(const Body& body) noexcept {
    if (guarded(body) < 0) report_exception();
  }

  aggsim_id id = 0;
  Ref kept;
  std::list<Ref> tasks;  // Those that have not ended, the oldest first.

 private:
  [[gnu::cold]] void report_exception() noexcept;
};

// A Python function for the kernel to call: the `data` of `run_action` or `run_test`.
struct Callback : Object {
  auto references() { return std::array{&home, &function}; }

  Ref home;
  Ref function;
};

Ref make_callback(Home& home, PyObject* function);
// One that lasts as long as the aggregate.
Callback* lasting_callback(Home& home, PyObject* function);

// If the function is an `async def`, this starts a process.
void run_action(void* callback) noexcept;
int run_test(void* callback) noexcept;

}  // namespace aggsim::python
