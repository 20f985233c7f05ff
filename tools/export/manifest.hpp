#pragma once

#include <aggsim/simulation.hpp>

namespace aggsim::fmu_export {

// A variable of an exported FMU. Its value reference is its index.
struct Variable {
  enum class Role { time, parameter, computed, input, output };
  // Entities are counted, and any other message is a text of JSON.
  enum class Kind { real, integer, boolean, text, entities, json };

  std::string name;
  Role role = Role::time;
  Kind kind = Kind::real;
  std::string source;  // The outer port or the parameter.
  std::string unit;
  double start = 0;
};

// All that `aggsim serve-fmu` must know of an exported FMU. It lies among its resources.
struct Manifest {
  static constexpr const char* file_name = "aggsim.json";
  static constexpr int format = 1;

  std::string token;
  std::string model;                  // Paths are from the folder of resources.
  std::vector<std::string> programs;  // Some importers unpack them without the executable bit.
  Simulation::Options options;        // Only `set`, `seed`, `until`, `step` and `group`.
  std::vector<Variable> variables;

  std::string to_json() const;
  // Throws Error.
  static Manifest read(const std::string& path);
};

// The whole text as a finite number, if it is one.
std::optional<double> number_in(std::string_view text);

}  // namespace aggsim::fmu_export
