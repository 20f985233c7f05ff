#include "aggregates/library/waiting_line.hpp"

#include <aggsim/any_case.hpp>
#include <aggsim/attribute_flow.hpp>
#include <cmath>

namespace aggsim::library {

Choice discipline_parameter(Aggregate* owner, const char* about) {
  return {owner, "discipline", about, {"fifo", "lifo", "priority", "shortest"}, "fifo"};
}

void WaitingLine::follow(Aggregate& owner, const Choice& parameter) {
  order = static_cast<Discipline>(parameter());
  if (order == Discipline::priority) reads_attribute(owner, "priority", parameter);
}

void WaitingLine::warn_if_unranked(Aggregate& owner) const {
  if (saw_priority || !first_unranked) return;
  std::vector<std::string> names;
  for (const Entity::Attribute& attribute : first_unranked->attributes())
    names.push_back(attribute.name.str());
  const std::string nearest = suggest("priority", names);
  owner.warn(
      "its discipline is priority, but no entity had the attribute \"priority\", so all were served in order "
      "of arrival; set it upstream" +
      (nearest.ends_with('?') ? nearest : ""));
}

double WaitingLine::priority_of(const Entity& entity) {
  static const Symbol name = "priority";
  const Value* priority = entity.find(name);
  if (priority == nullptr) {
    const auto* other = only_in_any_case(entity.attributes(), name.str(),
                                         [](const auto& one) -> std::string_view { return one.name.str(); });
    if (other == nullptr) {
      if (!first_unranked) first_unranked = entity;
      return 0;
    }
    priority = &other->value;
  }
  saw_priority = true;
  if (priority->is_text() || std::isnan(priority->number())) {
    throw Error("an entity's attribute \"priority\" is " + quote(priority->show()) +
                ", but must be a number");
  }
  return priority->number();
}

void WaitingLine::start_patience(Visit& visit, Duration patience) {
  visit.impatient = true;
  visit.set_priority(-1);
  visit.after(patience);
}

void WaitingLine::stop_patience(Visit& visit) {
  visit.impatient = false;
  visit.cancel();
  visit.set_priority(0);
}

}  // namespace aggsim::library
