#include "aggregates/library/waiting_line.hpp"

#include <aggsim/any_case.hpp>
#include <aggsim/attribute_flow.hpp>
#include <cmath>

namespace aggsim::library {

Ranking::Ranking(Aggregate* aggregate, const char* about_discipline)
    : choice(aggregate, "discipline", about_discipline, {"fifo", "lifo", "priority", "shortest"}, "fifo"),
      key(aggregate, "order_by", "in place of discipline: the lowest goes first; evaluated on arrival",
          optional) {}

void Ranking::read(Aggregate& owner) {
  if (key.given() && choice.given()) key.refuse("stands in place of \"discipline\"; remove one");
  if (choice.has_value()) order = key.given() ? Discipline::order_by : static_cast<Discipline>(choice());
  if (order == Discipline::priority) reads_attribute(owner, "priority", choice);
}

double Ranking::rank_of(const Visit& visit, double need) {
  if (order == Discipline::lifo) return -static_cast<double>(visit.number);
  if (order == Discipline::priority) return -priority_of(visit.entity);
  return order == Discipline::shortest ? need : key(visit.entity);
}

void Ranking::warn_if_unranked(Aggregate& owner) const {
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

double Ranking::priority_of(const Entity& entity) {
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

}  // namespace aggsim::library
