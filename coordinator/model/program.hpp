#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

// What a host process runs and where, as far as that decides which aggregates can share it.
struct Program {
  // A command, or else the interpreter of any number of Python scripts. Empty for the standard types.
  std::vector<std::string> words;
  bool is_interpreter = false;
  bool attached = false;
  std::string machine;
  std::vector<std::string> environment;
  bool serves_groups = true;
  std::optional<bool> serves_standard_types;  // Empty until its Hello has told.
  bool captured = false;                      // It then serves one aggregate, or one solver, and no more.

  bool is_standard() const { return words.empty() && !attached; }
  // Whether --group may add aggregates to its process.
  bool is_joinable() const { return serves_groups && !attached && !captured; }
  friend auto operator<=>(const Program&, const Program&) = default;
};

// As the model alone gives it.
Program written_program(const AggregateSpec& aggregate);

// Gives an aggregate's program, with whatever else is known about it.
using ProgramOf = std::function<Program(const AggregateSpec&)>;

// Whether one process is known to be able to serve the aggregates of both, as --group requires.
bool can_share(const Program& one, const Program& other);

// Whether nothing that is known rules that out, which is enough to try a written group.
bool may_share(const Program& one, const Program& other);

}  // namespace aggsim::coordinator
