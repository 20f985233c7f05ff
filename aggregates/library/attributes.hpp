#pragma once

#include <aggsim/param.hpp>
#include <vector>

namespace aggsim::library {

// What an expression cannot take for a name, as the end of a message; empty if it can.
std::string fault_of_name(std::string_view name);

// The parameter `attributes`: names with expressions, each of which sees those before it.
class Attributes {
 public:
  // From on_setup. Reports the mistakes in the parameter, which need not have been given, and declares the
  // attributes as set.
  void read(Aggregate* owner, const Param<Setting>& parameter);
  // After `read`, where no attributes or inputs can be there but `present`: reports other names.
  void check_names(const Param<Setting>& parameter, std::vector<std::string> present) const;

  void apply(Entity& entity) {
    if (!placeholders.empty()) entity.set_all(placeholders);
    for (Assignment& assignment : assignments) assignment.apply(entity);
  }

 private:
  struct Assignment {
    void apply(Entity& entity);

    Symbol name;
    Formula formula;
  };

  void choose_placeholders();

  std::vector<Assignment> assignments;
  // Of many, those that nothing reads before they are assigned. Inserting each in its place by itself would
  // take quadratic time.
  std::vector<Entity::Attribute> placeholders;
};

}  // namespace aggsim::library
