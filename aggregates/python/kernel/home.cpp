#include "aggregates/python/kernel/home.hpp"

#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/task.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

void initialise_home(Home& home, aggsim_id id) {
  home.id = id;
  home.kept = own(PyList_New(0));
}

aggsim_id home_id(const Home& home) { return home.id; }

void set_hook(Home& home, int moment, PyObject* handler) {
  checked(aggsim_on(home.id, moment, &run_action, lasting_callback(home, handler)));
}

void adopt_result(Home& home, PyObject* result) { adopt(home, result); }

const char* full_name(const Home& home) { return present(aggsim_name(home.id)); }
void add_warning(const Home& home, Text text) { checked(aggsim_warn(home.id, text)); }

Ref as_duration(const Home& home, PyObject* length) { return make_duration(duration_of(length, home.id)); }

Ref parse_period(const Home& home, Text text) {
  const aggsim_period period = aggsim_parse_period(home.id, text);
  return tuple_of(make_duration(period.whole), period.fraction_of_ns);
}

}  // namespace

void Home::report_exception() noexcept {
  const Ref exception = take_exception();
  if (Ref(PyObject_CallMethod(self(), "fail", "(O)", exception.get()))) return;
  PyErr_Clear();
  aggsim_fail("a handler raised an exception, and so did the attempt to describe it");
}

Ref make_callback(Home& home, PyObject* function) {
  Ref made = make<Callback>();
  made.as<Callback>().home = share(home.self());
  made.as<Callback>().function = share(function);
  return made;
}

Callback* lasting_callback(Home& home, PyObject* function) {
  const Ref made = make_callback(home, function);
  home.keep(made);
  return &made.as<Callback>();
}

void run_action(void* callback) noexcept {
  // The last action of an aggregate lets go of its home.
  const Ref kept = share(static_cast<Callback*>(callback)->self());
  Home& home = kept.as<Callback>().home.as<Home>();
  home.run([&] { adopt(home, call(kept.as<Callback>().function.get()).get()); });
}

int run_test(void* callback) noexcept {
  const Callback& test = *static_cast<Callback*>(callback);
  bool holds = false;
  test.home.as<Home>().run([&] { holds = from_python<bool>(call(test.function.get()).get()); });
  return holds ? 1 : 0;
}

void add_home(Module& module) {
  Class<Home>("aggsim._kernel.Home", "The kernel's side of one aggregate.")
      .constructor<&initialise_home>("Home(id)")
      .property<&home_id>("id")
      .property<&full_name>("name")
      .method<&set_hook>("on(moment, handler)")
      .method<&adopt_result>("adopt(result)")
      .method<&add_warning>("warn(text)")
      .method<&as_duration>("duration(length)")
      .method<&parse_period>("parse_period(text)")
      .method<&close_tasks>("close_tasks()")
      .add_to(module);
  Class<Callback>("aggsim._kernel._Callback", "").sealed().add_to(module);
  for (const auto& [name, moment] :
       {std::pair{"ON_SETUP", AGGSIM_ON_SETUP}, std::pair{"ON_START", AGGSIM_ON_START},
        std::pair{"ON_INPUTS", AGGSIM_ON_INPUTS}, std::pair{"ON_END", AGGSIM_ON_END},
        std::pair{"ON_DESTROY", AGGSIM_ON_DESTROY}})
    module.add(name, to_python(std::int64_t{moment}));
}

}  // namespace aggsim::python
