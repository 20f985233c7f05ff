#include <aggsim/activity.hpp>
#include <algorithm>

namespace aggsim {

Activity::Activity(Aggregate* aggregate, Symbol name, Parts what)
    : owner(aggregate),
      parts(std::move(what)),
      beginning(
          aggregate, name, [this] { begin(); }, parts.priority),
      ending(aggregate, name, parts.end ? parts.end : Handler<>([] {}), parts.priority),
      can_begin(aggregate, name, beginning, [this] { return !under_way() && parts.when(); }) {
  if (!parts.when || !parts.duration) {
    throw Error("activity " + quote(name.str()) + " needs both `when` and `duration`");
  }
}

Duration Activity::cancel() {
  if (!ending.pending()) return {};
  ending.cancel();
  return std::max(ending.due() - owner->now(), Duration());
}

void Activity::begin() {
  starting = true;
  if (parts.start) parts.start(*owner);
  ending.after(parts.duration());
  starting = false;
}

}  // namespace aggsim
