#include <aggsim/condition.hpp>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

// A timer that has never been given a period is a plain event.
struct EventObject final : Member {
  static constexpr const char* noun = "an event";
  EventObject(Foreign& aggregate, Symbol name, int priority, Action action)
      : Member(aggregate), event(&aggregate, name, [this, action] { home.call(action); }, priority) {}

  Timer event;
};

struct ConditionObject final : Member {
  static constexpr const char* noun = "a condition";
  ConditionObject(Foreign& aggregate, Symbol name, aggsim_test test, void* data)
      : Member(aggregate), condition(&aggregate, name, [test, data] { return holds(test, data); }) {}

  Condition condition;
};

}  // namespace

aggsim_id aggsim_event(aggsim_id self, const char* name, int priority, aggsim_handler handler, void* data) {
  return guarded(no_handle, [&] {
    const Action action{required(handler, "the handler"), data};
    return find<Foreign>(self).make<EventObject>(required(name, "the name"), priority, action).id();
  });
}

int aggsim_after(aggsim_id event, aggsim_time delay) {
  return guarded(failed, [&] { to_act_on<EventObject>(event).event.after(from_c(delay)); });
}

int aggsim_at(aggsim_id event, aggsim_time time) {
  return guarded(failed, [&] { to_act_on<EventObject>(event).event.at(Time(from_c(time))); });
}

int aggsim_every(aggsim_id event, aggsim_period period, const aggsim_time* first) {
  return guarded(failed, [&] {
    Timer& timer = to_act_on<EventObject>(event).event;
    const Period gap(from_c(period.whole), period.fraction_of_ns);
    if (first == nullptr) return timer.every(gap);
    timer.every(gap, Time(from_c(*first)));
  });
}

int aggsim_place_before(aggsim_id event, aggsim_id other) {
  return guarded(failed,
                 [&] { to_act_on<EventObject>(event).event.before(to_act_on<EventObject>(other).event); });
}

int aggsim_place_after(aggsim_id event, aggsim_id other) {
  return guarded(failed,
                 [&] { to_act_on<EventObject>(event).event.after(to_act_on<EventObject>(other).event); });
}

int aggsim_cancel(aggsim_id event) {
  return guarded(failed, [&] { to_change<EventObject>(event).event.cancel(); });
}

int aggsim_pending(aggsim_id event) {
  return guarded(failed, [&] { return find<EventObject>(event).event.pending(); });
}

aggsim_time aggsim_due(aggsim_id event) {
  return guarded(no_time, [&] { return to_c(find<EventObject>(event).event.due()); });
}

aggsim_id aggsim_condition(aggsim_id self, const char* name, aggsim_test test, void* data) {
  return guarded(no_handle, [&] {
    Foreign& owner = find<Foreign>(self);
    return owner.make<ConditionObject>(required(name, "the name"), required(test, "the test"), data).id();
  });
}

int aggsim_link(aggsim_id condition, aggsim_id event) {
  return guarded(failed, [&] {
    to_change<ConditionObject>(condition).condition.link(to_change<EventObject>(event).event);
  });
}

int aggsim_unlink(aggsim_id condition, aggsim_id event) {
  return guarded(failed, [&] {
    to_change<ConditionObject>(condition).condition.unlink(to_change<EventObject>(event).event);
  });
}
