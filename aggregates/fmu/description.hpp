#pragma once

#include <unordered_map>

#include "aggregates/fmu/archive.hpp"
#include "aggregates/fmu/variable.hpp"

namespace aggsim::fmu {

// What an FMU's modelDescription.xml says about it.
struct Description {
  // Throws Error, with the nearest name, if there is none or it cannot be used.
  const Variable& variable(const std::string& name) const;
  // Gives that size to the dimensions that depend on that variable.
  void resize(Reference source, std::uint64_t size);

  int version = 0;  // 2 or 3.
  std::string model_name;
  std::string about;
  std::string token;       // The GUID, in FMI 2.
  std::string identifier;  // The stem of its binary's name.
  bool once_per_process = false;
  bool needs_tool = false;
  bool variable_step = false;
  std::optional<double> step_seconds;
  std::optional<double> stop_seconds;
  std::optional<double> tolerance;
  std::vector<Variable> variables;
  std::unordered_map<std::string, std::size_t> by_name;
};

// Throws an Error whose text follows the file's name, also for an FMU that offers no co-simulation.
Description read_description(const Archive& archive);

}  // namespace aggsim::fmu
