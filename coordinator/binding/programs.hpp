#pragma once

#include "coordinator/hosts/known_commands.hpp"
#include "coordinator/model/placement.hpp"

namespace aggsim::v1 {
class Hello;
}

// Which program serves which aggregates: what is assumed before any host starts, and what their Hellos add.
namespace aggsim::coordinator {

// A Python script is presumed to serve the standard types and to share its interpreter, and any other
// command to do neither, since that most often saves starting it twice. `known` must outlive the result.
ProgramOf programs_from(KnownCommands& known);

// The placement that a run first tries.
std::vector<HostPlan> presumed_placement(const Model& model, Grouping grouping, Mistakes& mistakes);

// One aggregate for each of the commands in the plan. There are several only if all are Python scripts.
using HostCommands = std::vector<const AggregateSpec*>;
HostCommands commands_of(const Model& model, const HostPlan& plan);

// The name of the Hello.TypeSet in which a host of those commands has that aggregate's type.
std::string type_set_of(const AggregateSpec& aggregate, const HostCommands& commands);

// Gives whether the Hello of a host of those commands said anything new.
bool learn_from(const v1::Hello& hello, const HostCommands& commands, KnownCommands& known);

}  // namespace aggsim::coordinator
