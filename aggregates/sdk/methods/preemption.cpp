// Rule P10.
#include <aggsim/resource.hpp>
#include <algorithm>

#include "aggregates/sdk/methods/runner.hpp"

namespace aggsim {

Preempted::Preempted(const Resource& lost, Task taker, Time granted, Value why, Duration time_left)
    : Interrupted("a process lost resource " + quote(lost.name().str()) +
                      " to one of a higher priority; catch Preempted around its waits",
                  std::move(why), time_left),
      resource(&lost),
      by(std::move(taker)),
      since(granted) {}

Resource::Preempt Resource::preempt(std::int64_t amount, const WaitOptions& options, Value cause) {
  if (!preempted) {
    preempted = std::make_unique<Count>(owner, resource_name.str() + ".preempted",
                                        "claims that were lost to a higher priority");
  }
  return {*this, checked(amount), options, std::move(cause)};
}

std::vector<std::size_t> Resource::victims_for(std::int64_t lacking, int priority,
                                               const methods::Runner* taker) const {
  std::vector<std::size_t> slots;
  for (std::size_t slot = 0; slot < grants.size(); ++slot) {
    const Grant& grant = grants[slot];
    const bool is_own = taker != nullptr && grant.process.get() == taker;
    if (grant.units > 0 && grant.priority < priority && !is_own) slots.push_back(slot);
  }
  std::ranges::sort(slots, {},
                    [&](std::size_t slot) { return std::pair(grants[slot].priority, ~grants[slot].order); });
  std::size_t count = 0;
  while (lacking > 0 && count < slots.size()) lacking -= grants[slots[count++]].units;
  if (lacking > 0) return {};
  // A large claim may make smaller ones before it needless. The most important are spared first.
  std::vector<std::size_t> victims;
  while (count > 0) {
    const std::size_t slot = slots[--count];
    if (grants[slot].units <= -lacking) {
      lacking += grants[slot].units;
    } else {
      victims.push_back(slot);
    }
  }
  std::ranges::reverse(victims);
  return victims;
}

bool Resource::Preempt::grant() {
  if (Seize::grant()) return true;
  if (units > resource.units) return false;
  victims = resource.victims_for(units - (resource.units - resource.held), priority, runner);
  for (const std::size_t victim : victims) resource.held -= std::exchange(resource.grants[victim].units, 0);
  return Seize::grant();
}

void Resource::Preempt::after_grant() {
  if (victims.empty()) return;
  resource.preempted->add(victims.size());
  const Task taker(runner != nullptr ? runner->shared() : nullptr);
  for (const std::size_t victim : victims) {
    // A copy, since an interrupt may cause further grants.
    const Grant lost = resource.grants[victim];
    if (!lost.process || lost.process->done()) continue;
    const std::uint64_t interrupt =
        lost.process->interrupt([from = &resource, taker, since = lost.since, why = cause](Duration left) {
          throw Preempted(*from, taker, since, why, left);
        });
    resource.grants[victim].interrupt = interrupt;
  }
  resource.line.serve();
}

}  // namespace aggsim
