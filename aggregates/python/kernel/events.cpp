// Events, timers and conditions.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

aggsim_id declare_event(Member& event, Text name, int priority, PyObject* handler) {
  return present(
      aggsim_event(event.home().id, name, priority, &run_action, lasting_callback(event.home(), handler)));
}

void schedule_after(Member& event, PyObject* delay) {
  checked(is<Member>(delay) ? aggsim_place_after(event.id(), cast<Member>(delay).id())
                            : aggsim_after(event.id(), duration_of(delay, event.home().id)));
}

void schedule_before(Member& event, Member& other) { checked(aggsim_place_before(event.id(), other.id())); }

void schedule_at(Member& event, PyObject* time) {
  checked(aggsim_at(event.id(), time_of(time, event.home().id)));
}
void cancel_event(Member& event) { checked(aggsim_cancel(event.id())); }
bool is_pending(Member& event) { return checked(aggsim_pending(event.id())) != 0; }
Ref due_time(Member& event) { return make_time(aggsim_due(event.id())); }

void repeat_event(Member& event, const DurationValue& whole, double fraction_of_ns, PyObject* first) {
  const aggsim_time start = is_given(first) ? time_of(first, event.home().id) : aggsim_time{};
  checked(aggsim_every(event.id(), {to_c(whole), fraction_of_ns}, is_given(first) ? &start : nullptr));
}

aggsim_id declare_condition(Member& condition, Text name, PyObject* test) {
  return present(
      aggsim_condition(condition.home().id, name, &run_test, lasting_callback(condition.home(), test)));
}

void link_event(Member& condition, Member& event) { checked(aggsim_link(condition.id(), event.id())); }
void unlink_event(Member& condition, Member& event) { checked(aggsim_unlink(condition.id(), event.id())); }

}  // namespace

void add_events(Module& module) {
  ClassBuilder("aggsim._kernel.Event", "", class_of<Member>)
      .method<&declare_event>("_declare_event(name, priority, handler)")
      .method<&schedule_after>(
          "after(delay)",
          "Schedules it, or moves it if it is pending. With no delay it is due in the next "
          "microstep.\n\nGiven a pending event in place of a delay, it goes directly after that.")
      .method<&schedule_before>("before(other)", "Schedules or moves it directly before a pending event.")
      .method<&schedule_at>("at(time)")
      .method<&cancel_event>("cancel()")
      .method<&repeat_event>("_repeat(whole, fraction_of_ns, first)")
      .property<&is_pending>("pending")
      .property<&due_time>("due", "When it was last scheduled for.")
      .add_to(module);
  ClassBuilder("aggsim._kernel.Condition", "", class_of<Member>)
      .method<&declare_condition>("_declare_condition(name, test)")
      .method<&link_event>("link(event)")
      .method<&unlink_event>("unlink(event)")
      .add_to(module);
}

}  // namespace aggsim::python
