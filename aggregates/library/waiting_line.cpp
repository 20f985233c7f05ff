#include "aggregates/library/waiting_line.hpp"

#include <aggsim/any_case.hpp>
#include <cmath>

namespace aggsim::library {

Choice discipline_parameter(Aggregate* owner, const char* about) {
  return {owner, "discipline", about, {"fifo", "lifo", "priority", "shortest"}, "fifo"};
}

double WaitingLine::priority_of(const Entity& entity) {
  static const Symbol name = "priority";
  const Value* priority = entity.find(name);
  if (priority == nullptr) {
    const auto* other = only_in_any_case(entity.attributes(), name.str(),
                                         [](const auto& one) -> std::string_view { return one.name.str(); });
    if (other == nullptr) return 0;
    priority = &other->value;
  }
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
