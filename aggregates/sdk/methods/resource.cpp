#include <aggsim/resource.hpp>
#include <algorithm>

#include "aggregates/sdk/methods/runner.hpp"

namespace aggsim {

Claim::~Claim() {
  if (resource != nullptr) resource->take_back(slot);
}

Claim::operator bool() const { return resource != nullptr && resource->grants[slot].units > 0; }

void Claim::release() {
  if (resource == nullptr) {
    throw Error(
        "a process releases a resource that it does not hold: its claim timed out, or is already "
        "released or moved");
  }
  std::exchange(resource, nullptr)->take_back(slot);
}

bool Resource::Seize::grant() {
  if (units > resource.units - resource.held) return false;
  slot = resource.add_grant(units, priority, runner);
  return true;
}

Claim Resource::Seize::await_resume() const {
  if (!Wait::await_resume()) return {};
  Claim claim(resource, slot);
  // It was preempted between its grant and the waking of its process.
  if (!claim && runner != nullptr) runner->throw_interrupt(Duration());
  return claim;
}

Resource::Resource(Aggregate* aggregate, Symbol name, std::int64_t capacity)
    : owner(aggregate),
      resource_name(name),
      busy_level(aggregate, name.str() + ".busy", "units that are held"),
      utilization(aggregate, name.str() + ".utilization", "share of the units that are held") {
  line.keep_statistics(aggregate, name.str() + ".");
  set_capacity(capacity);
}

std::int64_t Resource::checked(std::int64_t amount) const {
  if (amount < 1) {
    throw Error("a process seizes " + std::to_string(amount) + " of resource " + quote(resource_name.str()) +
                "; ask for at least 1");
  }
  return amount;
}

void Resource::set_capacity(std::int64_t capacity) {
  if (capacity < 0) {
    throw Error("the capacity of resource " + quote(resource_name.str()) + " is " + std::to_string(capacity) +
                ", but cannot be negative");
  }
  units = capacity;
  set_held(held);
  line.serve();
}

void Resource::set_held(std::int64_t amount) {
  held = amount;
  const auto in_use = static_cast<double>(held);
  const auto present = static_cast<double>(std::max(units, held));
  busy_level.set(in_use);
  utilization.set(held > 0 ? in_use / present : 0, present);
}

std::size_t Resource::add_grant(std::int64_t amount, int priority, methods::Runner* process) {
  if (vacant_slots.empty()) {
    vacant_slots.push_back(grants.size());
    grants.emplace_back();
  }
  const std::size_t slot = vacant_slots.back();
  vacant_slots.pop_back();
  grants[slot] = {amount, priority, ++grants_made, owner->now(),
                  process != nullptr ? process->shared() : nullptr};
  set_held(held + amount);
  return slot;
}

void Resource::take_back(std::size_t slot) {
  const Grant grant = std::exchange(grants[slot], {});
  vacant_slots.push_back(slot);
  if (grant.interrupt != 0) grant.process->withdraw(grant.interrupt);
  if (grant.units == 0) return;
  set_held(held - grant.units);
  line.serve();
}

}  // namespace aggsim
