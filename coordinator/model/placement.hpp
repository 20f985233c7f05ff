#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

enum class Grouping { as_written, all, automatic };

// One process, and the aggregates that it runs. They have one command and one machine.
struct HostPlan {
  // Unique in the plan. For one aggregate, its name; else the group's, such as "group cell", or
  // "desk+4 more" for one that --group made.
  std::string name;
  std::vector<std::uint32_t> aggregates;  // Ascending indices into Model::aggregates.
  // Made by --group and not by the model, so it is taken apart if its executable cannot host a group.
  bool optional = false;
};

// Places every aggregate that is not broken. A written group whose members differ in their Launch is a
// mistake.
std::vector<HostPlan> place_aggregates(const Model& model, Grouping grouping, Mistakes& mistakes);

// For each aggregate, the index of its host; absent for a broken one.
std::vector<std::optional<std::uint32_t>> hosts_of_aggregates(const Model& model,
                                                              const std::vector<HostPlan>& hosts);

// What aggregates must agree in to share a host: being attached, command, machine and environment.
using Launch =
    std::tuple<bool, const std::vector<std::string>&, const std::string&, const std::vector<std::string>&>;
Launch launch_of(const AggregateSpec& aggregate);

// Names the loop or stop link that makes this placement take many round trips, and says what would help.
// Empty if it has neither.
std::string explain_round_trips(const Model& model, const std::vector<HostPlan>& hosts);

// Names a link both ways that lies between two of the hosts, and says how to group it. Empty if there is none
// that could be.
std::string advise_on_grouping(const Model& model, const std::vector<HostPlan>& hosts);

}  // namespace aggsim::coordinator
