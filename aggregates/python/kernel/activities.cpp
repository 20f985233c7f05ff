// Activities and grouped events. The kernel's `data` for each is a tuple of its callbacks.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/task.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

template <class... Functions>
PyObject* lasting_callbacks(Home& home, Functions... functions) {
  const Ref callbacks = tuple_of(make_callback(home, functions)...);
  home.keep(callbacks);
  return callbacks.get();
}

Callback& callback_at(void* callbacks, Py_ssize_t index) {
  return cast<Callback>(PyTuple_GetItem(static_cast<PyObject*>(callbacks), index));
}

template <Py_ssize_t index>
int run_test_at(void* callbacks) noexcept {
  return run_test(&callback_at(callbacks, index));
}

template <Py_ssize_t index>
void run_action_at(void* callbacks) noexcept {
  run_action(&callback_at(callbacks, index));
}

template <Py_ssize_t index>
aggsim_time run_duration_at(void* callbacks) noexcept {
  const Callback& duration = callback_at(callbacks, index);
  auto& home = duration.home.as<Home>();
  aggsim_time length{};
  home.run([&] { length = duration_of(call(duration.function.get()).get(), home.id); });
  return length;
}

template <Py_ssize_t index>
void run_procedure_at(void* callbacks, std::size_t component) noexcept {
  const Callback& procedure = callback_at(callbacks, index);
  auto& home = procedure.home.as<Home>();
  home.run([&] { adopt(home, call(procedure.function.get(), to_python(component).get()).get()); });
}

aggsim_id declare_activity(Member& activity, Text name, int priority, PyObject* when, PyObject* start,
                           PyObject* duration, PyObject* end) {
  const aggsim_activity_parts parts{&run_test_at<0>, is_given(start) ? &run_action_at<1> : nullptr,
                                    &run_duration_at<2>, is_given(end) ? &run_action_at<3> : nullptr,
                                    priority};
  Home& home = activity.home();
  return present(aggsim_activity(home.id, name, &parts, lasting_callbacks(home, when, start, duration, end)));
}

bool is_under_way(Member& activity) { return checked(aggsim_under_way(activity.id())) != 0; }
Ref cancel_activity(Member& activity) { return make_duration(aggsim_cancel_activity(activity.id())); }

aggsim_id declare_group(Member& group, Text name, int priority, PyObject* test, PyObject* procedure) {
  Home& home = group.home();
  return present(aggsim_grouped_event(home.id, name, priority, &run_test_at<0>, &run_procedure_at<1>,
                                      lasting_callbacks(home, test, procedure)));
}

std::size_t component_of(std::int64_t number) {
  if (number < 0)
    raise(PyExc_ValueError, "a component is a whole number from 0 on, not %lld",
          static_cast<long long>(number));
  return static_cast<std::size_t>(number);
}

void link_component(Member& group, std::int64_t number) {
  checked(aggsim_link_component(group.id(), component_of(number)));
}

void unlink_component(Member& group, std::int64_t number) {
  checked(aggsim_unlink_component(group.id(), component_of(number)));
}

bool is_component_linked(Member& group, std::int64_t number) {
  return checked(aggsim_component_linked(group.id(), component_of(number))) != 0;
}

Py_ssize_t count_components(PyObject* group) {
  return guarded([&] { return checked(aggsim_linked_components(cast<Member>(group).id())); });
}

}  // namespace

void add_activities(Module& module) {
  ClassBuilder("aggsim._kernel.Activity", "", class_of<Member>)
      .method<&declare_activity>("_declare_activity(name, priority, when, start, duration, end)")
      .method<&cancel_activity>(
          "cancel()",
          "Breaks it off without its `end`, and gives the time that it still needed. It "
          "starts afresh as soon as `when` holds.")
      .property<&is_under_way>("under_way")
      .add_to(module);
  ClassBuilder("aggsim._kernel.GroupedEvent", "", class_of<Member>)
      .method<&declare_group>("_declare_group(name, priority, test, procedure)")
      .method<&link_component>("link(component)", "Linking twice does nothing.")
      .method<&unlink_component>("unlink(component)")
      .method<&is_component_linked>("is_linked(component)")
      .slot(Py_sq_length, &count_components)
      .add_to(module);
}

}  // namespace aggsim::python
