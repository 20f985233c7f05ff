#include "aggregates/python/kernel/host.hpp"

#include <memory>

#include "aggregates/c/serve.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/sdk/host/blocking.hpp"

namespace aggsim::python {
namespace {

void create_aggregate(aggsim_id self, void* create) noexcept {
  if (guarded([&] { call(static_cast<PyObject*>(create), to_python(self).get()); }) == 0) return;
  PyErr_Clear();
  aggsim_fail("making an aggregate raised an exception, and so did the attempt to describe it");
}

// A host keeps the interpreter's lock between its handlers, to save taking it for each. The user's other
// threads get their turns while it runs Python code, and while it waits.
void without_interpreter_lock(const std::function<void()>& wait) {
  const std::unique_ptr<PyThreadState, decltype(&PyEval_RestoreThread)> saved(PyEval_SaveThread(),
                                                                              &PyEval_RestoreThread);
  wait();
}

// What main would be given, from a list of bytes.
struct CommandLine {
  explicit CommandLine(PyObject* list) {
    for_each(list, [&](PyObject* word) { words.emplace_back(bytes_in(word)); });
    for (std::string& word : words) argv.push_back(word.data());
    argv.push_back(nullptr);
  }
  int argc() const { return static_cast<int>(words.size()); }

  std::vector<std::string> words;
  std::vector<char*> argv;
};

// They are valid as long as `specs` is.
std::vector<aggsim_type> types_in(PyObject* types, std::vector<TypeSpec>& specs) {
  std::vector<aggsim_type> served;
  for_each(types, [&](PyObject* type) { served.push_back(specs.emplace_back(type).to_c()); });
  return served;
}

// Gives the exit status, as does the next.
std::int64_t serve_types(PyObject* words, PyObject* types) {
  CommandLine line(words);
  std::vector<TypeSpec> specs;
  const std::vector<aggsim_type> served = types_in(types, specs);
  return aggsim_serve_with_standard_types(line.argc(), line.argv.data(), served.data(), served.size());
}

std::int64_t serve_scripts(PyObject* words, PyObject* scripts) {
  CommandLine line(words);
  std::vector<TypeSpec> specs;
  std::vector<std::vector<aggsim_type>> served;
  for_each(scripts, [&](PyObject* types) { served.push_back(types_in(types, specs)); });
  return c::serve_scripts(line.argc(), line.argv.data(), served);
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
  module.add<&serve_scripts>("serve_scripts(words, scripts)");
}

}  // namespace aggsim::python
