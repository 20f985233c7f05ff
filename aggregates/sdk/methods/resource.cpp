#include <aggsim/resource.hpp>
#include <algorithm>

namespace aggsim {

Claim::~Claim() {
  if (resource != nullptr) resource->take_back(units);
}

void Claim::release() {
  if (resource == nullptr) {
    throw Error(
        "a process releases a resource that it does not hold: its claim timed out, or is already "
        "released or moved");
  }
  std::exchange(resource, nullptr)->take_back(units);
}

bool Resource::Seize::grant() {
  if (units > resource.units - resource.held) return false;
  resource.set_held(resource.held + units);
  return true;
}

Resource::Resource(Aggregate* aggregate, Symbol name, std::int64_t capacity)
    : resource_name(name),
      busy_level(aggregate, name.str() + ".busy", "units that are held"),
      utilization(aggregate, name.str() + ".utilization", "share of the units that are held") {
  line.keep_statistics(aggregate, name.str() + ".");
  set_capacity(capacity);
}

Resource::Seize Resource::seize(std::int64_t amount, const WaitOptions& options) {
  if (amount < 1) {
    throw Error("a process seizes " + std::to_string(amount) + " of resource " + quote(resource_name.str()) +
                "; ask for at least 1");
  }
  return {*this, amount, options};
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

void Resource::take_back(std::int64_t amount) {
  set_held(held - amount);
  line.serve();
}

}  // namespace aggsim
