#include "aggregates/python/kernel/host.hpp"

#include <memory>

#include "aggregates/python/kernel/module.hpp"
#include "aggregates/sdk/host/blocking.hpp"

namespace aggsim::python {
namespace {

void create_aggregate(aggsim_id self, void* create) noexcept {
  if (guarded([&] { call(static_cast<PyObject*>(create), to_python(self).get()); }) == 0) return;
  PyErr_Clear();
  aggsim_fail("making an aggregate raised an exception, and so did the attempt to describe it");
}

// A host keeps the interpreter's lock between its handlers, since taking it for each would cost a tenth of
// the time. The user's other threads get their turns while it runs Python code, and while it waits.
void without_interpreter_lock(const std::function<void()>& wait) {
  const std::unique_ptr<PyThreadState, decltype(&PyEval_RestoreThread)> saved(PyEval_SaveThread(),
                                                                              &PyEval_RestoreThread);
  wait();
}

// Gives the exit status.
std::int64_t serve_types(PyObject* words, PyObject* types) {
  std::vector<std::string> arguments;
  for_each(words, [&](PyObject* word) { arguments.emplace_back(bytes_in(word)); });
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  std::vector<TypeSpec> specs;
  std::vector<aggsim_type> served;
  for_each(types, [&](PyObject* type) { served.push_back(specs.emplace_back(type).to_c()); });
  return aggsim_serve(static_cast<int>(arguments.size()), argv.data(), served.data(), served.size());
}

}  // namespace

TypeSpec::TypeSpec(PyObject* tuple)
    : name(own(PySequence_GetItem(tuple, 0)).get()),
      about(own(PySequence_GetItem(tuple, 1)).get()),
      create(own(PySequence_GetItem(tuple, 2))) {}

aggsim_type TypeSpec::to_c() const { return {name, about, &create_aggregate, create.get()}; }

void add_host(Module& module) {
  host::run_blocking = &without_interpreter_lock;
  module.add<&serve_types>("serve(words, types)");
}

}  // namespace aggsim::python
