#pragma once

#include <unordered_map>

#include "aggregates/fmu/variable.hpp"
#include "proto/archive/archive.hpp"

namespace aggsim::fmu {

// The unit of an FMU's independent variable, in which all its times are.
struct TimeUnit {
  std::string name = "s";
  double seconds = 1;
  bool is_time = true;  // If not, it is taken for a second.
};

// A clock of FMI 3 that the importer must activate.
struct InputClock {
  enum class Kind { constant, fixed, tunable, changing, countdown, triggered };

  std::string name;
  Reference reference = 0;
  Kind kind = Kind::triggered;
  std::optional<double> interval;
  std::optional<double> shift;
};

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
  bool has_clocks = false;
  bool has_event_mode = false;
  std::vector<InputClock> input_clocks;
  TimeUnit time_unit;
  // The next four are in that unit.
  std::optional<double> suggested_step;
  std::optional<double> internal_step;
  double start_time = 0;
  std::optional<double> stop_time;
  std::optional<double> tolerance;
  std::vector<Variable> variables;
  std::unordered_map<std::string, std::size_t> by_name;
};

// Throws an Error whose text follows the file's name, also for an FMU that offers no co-simulation.
Description read_description(const Archive& archive);

}  // namespace aggsim::fmu
