#pragma once

#include <unordered_map>

#include "aggregates/fmu/variable.hpp"
#include "proto/archive/archive.hpp"

namespace aggsim::fmu {

inline constexpr double no_time = std::numeric_limits<double>::infinity();

enum class Interface { cosimulation, exchange };

// For each variable that the model structure lists, those that it depends on; absent if that may be any.
using Dependencies = std::map<VariableKey, std::optional<std::vector<VariableKey>>>;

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
  Interface interface = Interface::cosimulation;
  bool has_both_interfaces = false;
  bool once_per_process = false;
  bool needs_tool = false;
  bool variable_step = false;
  bool has_clocks = false;
  bool has_event_mode = false;
  bool returns_early = false;
  bool restores = false;
  bool takes_slopes = false;                  // Of inputs, in FMI 2.
  bool asks_for_intermediate_inputs = false;  // In FMI 3.
  std::size_t states = 0;                     // These two are for FMI 2. In 3, the instance tells them.
  std::size_t indicators = 0;
  Dependencies dependencies;
  Dependencies initial_dependencies;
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

// For that interface; without one, for co-simulation if the FMU offers it. Throws an Error whose text follows
// the file's name.
Description read_description(const Archive& archive, std::optional<Interface> wanted = {});

}  // namespace aggsim::fmu
