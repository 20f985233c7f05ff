#include "aggregates/library/bounds.hpp"

namespace aggsim::library {
namespace {

bool within(std::int64_t value, const Bounds& bounds) {
  return value >= bounds.least && value <= bounds.most;
}

std::string complaint(std::int64_t value, const Bounds& bounds) {
  return "is " + std::to_string(value) + ", but must be " +
         (value < bounds.least ? "at least " + std::to_string(bounds.least)
                               : "at most " + std::to_string(bounds.most) + bounds.reason_for_most);
}

}  // namespace

std::int64_t Bounds::read(Param<std::int64_t>& parameter) const {
  if (!parameter.has_value()) return most;
  const std::int64_t value = parameter();
  if (within(value, *this)) return value;
  parameter.refuse(complaint(value, *this));
  return most;
}

void Bounds::check(EntityParam<std::int64_t>& parameter) const {
  if (!parameter.has_value() || !parameter.is_constant()) return;
  const std::int64_t value = parameter(Entity());
  if (!within(value, *this)) parameter.refuse(complaint(value, *this));
}

std::int64_t Bounds::draw(EntityParam<std::int64_t>& parameter, const Entity& entity) const {
  const std::int64_t value = parameter(entity);
  if (!within(value, *this)) throw Error(quote(parameter.name().str()) + " " + complaint(value, *this));
  return value;
}

}  // namespace aggsim::library
