#pragma once

#include <vector>

#include "aggregates/python/kernel/home.hpp"

// Processes. The kernel makes their waits, so they keep the order rules of <aggsim/process.hpp>.
namespace aggsim::python {

// A process that has been started.
struct Task : Object {
  auto references() { return std::array{&home, &process, &result, &causes, &test}; }

  // The one whose code is running in this thread, or null.
  static inline thread_local Task* running = nullptr;

  // What its last wait raises, if that was not met.
  Ref exception_of_wait();

  Ref home;
  Ref process;  // Null once it has ended.
  Ref result;
  Ref causes;  // A list, of the interrupts that have yet to be raised; null before the first.
  Ref test;    // Of its last `until`, which the kernel may point to.
  std::vector<aggsim_id> claims;  // Of the `async with resource` blocks that it is inside.
  std::list<Ref>::iterator place;
  aggsim_id id = 0;
  int outcome = AGGSIM_MET;  // Of its last wait.
};

// Runs a coroutine to its first wait, and gives its Task.
Ref start(Home& home, PyObject* process);
// Starts the result of a handler, if that is a coroutine.
void adopt(Home& home, PyObject* result);
// Unwinds the processes that are alive after the run, the youngest first. They can change nothing now.
void close_tasks(Home& home);

}  // namespace aggsim::python
