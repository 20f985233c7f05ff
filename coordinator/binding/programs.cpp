#include "coordinator/binding/programs.hpp"

#include <aggsim/v1/protocol.pb.h>

#include <algorithm>
#include <set>

#include "coordinator/launch/python.hpp"
#include "proto/wire/type_sets.hpp"

namespace aggsim::coordinator {
namespace {

using Sharing = CommandFacts::Sharing;

CommandFacts& facts_of(const AggregateSpec& aggregate, KnownCommands& known) {
  const auto key = std::tie(aggregate.command, aggregate.machine, aggregate.environment);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  const Command command{aggregate.command, "", aggregate.environment};
  return known[key] = {.interpreter = identify_interpreter(command, aggregate.machine.empty())};
}

bool has_type_set(const v1::Hello& hello, const std::string& name) {
  return std::ranges::count(hello.type_sets(), name, &v1::Hello::TypeSet::name) > 0;
}

}  // namespace

ProgramOf programs_from(KnownCommands& known) {
  return [&known](const AggregateSpec& aggregate) {
    Program program = written_program(aggregate);
    if (aggregate.command.empty()) return program;
    const CommandFacts& facts = facts_of(aggregate, known);
    program.serves_groups = facts.serves_groups;
    program.serves_standard_types = facts.serves_standard_types;
    // Every script that calls the package's serve offers the standard types.
    if (!facts.interpreter.empty() && facts.sharing != Sharing::refused &&
        facts.serves_standard_types.value_or(facts.sharing == Sharing::presumed)) {
      program.words = facts.interpreter;
      program.is_interpreter = true;
      program.serves_standard_types = true;
    }
    return program;
  };
}

std::vector<HostPlan> presumed_placement(const Model& model, Grouping grouping, Mistakes& mistakes) {
  KnownCommands nothing;
  return place_aggregates(model, grouping, mistakes, programs_from(nothing));
}

HostCommands commands_of(const Model& model, const HostPlan& plan) {
  HostCommands commands;
  std::set<std::vector<std::string>> seen;
  for (const std::uint32_t index : plan.aggregates) {
    const AggregateSpec& aggregate = model.aggregates[index];
    if (!aggregate.command.empty() && seen.insert(aggregate.command).second) commands.push_back(&aggregate);
  }
  return commands;
}

std::string type_set_of(const AggregateSpec& aggregate, const HostCommands& commands) {
  if (commands.empty()) return "";
  if (aggregate.command.empty()) return wire::standard_type_set_name();
  if (commands.size() == 1) return "";
  return wire::script_type_set_name(std::ranges::find(commands, aggregate.command, &AggregateSpec::command) -
                                    commands.begin());
}

bool learn_from(const v1::Hello& hello, const HostCommands& commands, KnownCommands& known) {
  bool is_new = false;
  for (std::size_t place = 0; place < commands.size(); ++place) {
    CommandFacts& facts = facts_of(*commands[place], known);
    const CommandFacts before = facts;
    if (commands.size() == 1) {
      facts.serves_groups = std::ranges::count(hello.capabilities(), v1::GROUPS) > 0;
      facts.serves_standard_types =
          facts.serves_groups && has_type_set(hello, wire::standard_type_set_name());
    } else if (!has_type_set(hello, wire::script_type_set_name(place))) {
      // A host of several scripts has no types of its own. A script that speaks the protocol itself has.
      const bool may_be_blameless = !hello.types().empty() && facts.sharing == Sharing::presumed;
      facts.sharing = may_be_blameless ? Sharing::doubted : Sharing::refused;
    }
    is_new = is_new || facts != before;
  }
  return is_new;
}

}  // namespace aggsim::coordinator
