// Activities and grouped events.
#include <aggsim/activity.hpp>
#include <aggsim/grouped_event.hpp>

#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

struct ActivityObject final : Member {
  static constexpr const char* noun = "an activity";
  ActivityObject(Foreign& aggregate, Symbol name, const aggsim_activity_parts& parts, void* data)
      : Member(aggregate), activity(&aggregate, name, parts_of(parts, data)) {}

  Activity::Parts parts_of(const aggsim_activity_parts& parts, void* data) {
    const auto duration = [this, data, function = required(parts.duration, "an activity's `duration`")] {
      aggsim_time length{};
      home.as_handler([&] { length = function(data); });
      return from_c(length);
    };
    return {.when = [data, test = required(parts.when, "an activity's `when`")] { return holds(test, data); },
            .start = [this, action = Action{parts.start, data}] { home.call(action); },
            .duration = duration,
            .end = [this, action = Action{parts.end, data}] { home.call(action); },
            .priority = parts.priority};
  }

  Activity activity;
};

struct GroupObject final : Member {
  static constexpr const char* noun = "a grouped event";
  GroupObject(Foreign& aggregate, Symbol name, int priority, aggsim_test test, aggsim_procedure procedure,
              void* data)
      : Member(aggregate),
        group(
            &aggregate, name, [test, data] { return holds(test, data); },
            [this, procedure, data](std::size_t component) {
              home.as_handler([&] { procedure(data, component); });
            },
            priority) {}

  GroupedEvent group;
};

}  // namespace

aggsim_id aggsim_activity(aggsim_id self, const char* name, const aggsim_activity_parts* parts, void* data) {
  return guarded(no_handle, [&] {
    Foreign& owner = find<Foreign>(self);
    return owner.make<ActivityObject>(required(name, "the name"), *required(parts, "`parts`"), data).id();
  });
}

int aggsim_under_way(aggsim_id activity) {
  return guarded(failed, [&] { return find<ActivityObject>(activity).activity.under_way(); });
}

aggsim_time aggsim_cancel_activity(aggsim_id activity) {
  return guarded(no_time, [&] { return to_c(to_change<ActivityObject>(activity).activity.cancel()); });
}

aggsim_id aggsim_grouped_event(aggsim_id self, const char* name, int priority, aggsim_test test,
                               aggsim_procedure procedure, void* data) {
  return guarded(no_handle, [&] {
    required(test, "the test");
    required(procedure, "the procedure");
    Foreign& owner = find<Foreign>(self);
    return owner.make<GroupObject>(required(name, "the name"), priority, test, procedure, data).id();
  });
}

int aggsim_link_component(aggsim_id grouped_event, size_t component) {
  return guarded(failed, [&] { to_change<GroupObject>(grouped_event).group.link(component); });
}

int aggsim_unlink_component(aggsim_id grouped_event, size_t component) {
  return guarded(failed, [&] { to_change<GroupObject>(grouped_event).group.unlink(component); });
}

int aggsim_component_linked(aggsim_id grouped_event, size_t component) {
  return guarded(failed, [&] { return find<GroupObject>(grouped_event).group.is_linked(component); });
}

int64_t aggsim_linked_components(aggsim_id grouped_event) {
  return guarded(no_count, [&] { return find<GroupObject>(grouped_event).group.size(); });
}
