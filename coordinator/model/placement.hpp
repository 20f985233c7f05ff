#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

enum class Grouping { as_written, all, automatic };

// One process, and the aggregates that it runs. They have one command and one machine.
struct HostPlan {
  // Unique in the plan. For one aggregate, its name; else the group's, such as "group cell".
  std::string name;
  std::vector<std::uint32_t> aggregates;  // Ascending indices into Model::aggregates.
  // Made by --group and not by the model, so it is taken apart if its executable cannot host a group.
  bool optional = false;
};

// Places every aggregate that is not broken. A written group whose members differ in command or machine
// is a mistake.
std::vector<HostPlan> place_aggregates(const Model& model, Grouping grouping, Mistakes& mistakes);

// Names the loop or stop link that makes this placement take many round trips, and says what would help.
// Empty if it has neither.
std::string explain_round_trips(const Model& model, const std::vector<HostPlan>& hosts);

}  // namespace aggsim::coordinator
