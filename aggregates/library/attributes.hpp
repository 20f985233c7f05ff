#pragma once

#include <aggsim/param.hpp>
#include <vector>

namespace aggsim::library {

// What an expression cannot take for a name, as the end of a message; empty if it can.
std::string fault_of_name(std::string_view name);

// The parameter `attributes`: names with expressions, each of which sees those before it.
class Attributes {
 public:
  // From on_setup. Reports the mistakes in the parameter, which need not have been given.
  void read(Aggregate* owner, const Param<Setting>& parameter);
  // From on_setup, where entities are known to have no attributes but `present`: reports other names.
  static void check_names(const Param<Setting>& parameter, std::vector<std::string> present);

  void apply(Entity& entity) {
    for (Assignment& assignment : assignments) assignment.apply(entity);
  }

 private:
  struct Assignment {
    void apply(Entity& entity);

    Symbol name;
    Formula formula;
  };

  std::vector<Assignment> assignments;
};

}  // namespace aggsim::library
