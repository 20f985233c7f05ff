#pragma once

#include "coordinator/model/instance.hpp"

// Each entry of `solvers` becomes an aggregate of the standard type `solver`, in one process with its
// members.
namespace aggsim::coordinator {

// The solvers of one use of a file.
class DeclaredSolvers {
 public:
  // `prefix` is what the names of that use begin with.
  DeclaredSolvers(const Instance& declaring, const std::string& prefix, Model& target);

  // The index of the one that the aggregate's key `solver` names. Absent after a mistake.
  std::optional<std::uint32_t> named_by(Reader& reader, const AggregateOutline& aggregate);

 private:
  std::uint32_t add(YamlNode::Entry entry);

  const Instance& instance;
  std::string name_prefix;
  Model& model;
  // One is added to the model with its first member.
  std::map<std::string, std::pair<YamlNode::Entry, std::optional<std::uint32_t>>> solvers;
};

// Gives each solver and its members one group, machine and environment.
void place_solvers(Model& model, Mistakes& mistakes);

// Of those that the file declares, and that no aggregate of it names.
void refuse_unused_solvers(const Instance& instance);

}  // namespace aggsim::coordinator
