#include <aggsim/grouped_event.hpp>

#include "aggregates/sdk/methods/counted_test.hpp"

namespace aggsim {

GroupedEvent::GroupedEvent(Aggregate* aggregate, Symbol name, std::function<bool()> test,
                           Handler<std::size_t> procedure, int priority)
    : owner(aggregate),
      holds(std::move(test)),
      service(std::move(procedure)),
      event(
          aggregate, name, [this] { serve(); }, priority),
      condition(aggregate, name, event, [this] { return !components.empty() && holds(); }) {}

void GroupedEvent::link(std::size_t component) {
  if (turns.try_emplace(component, next_turn).second) components.emplace(next_turn++, component);
}

void GroupedEvent::unlink(std::size_t component) {
  if (const auto turn = turns.extract(component)) components.erase(turn.mapped());
}

// Serving one a scan would count a large group that starts together as a scan that never settles (rule 10).
void GroupedEvent::serve() {
  const std::uint64_t first_late_turn = next_turn;
  do {
    const std::size_t component = components.begin()->second;
    unlink(component);
    service(*owner, component);
  } while (!components.empty() && components.begin()->first < first_late_turn &&
           methods::counted_test(*owner, holds));
}

}  // namespace aggsim
