#pragma once

#include "tools/export/manifest.hpp"

namespace aggsim::fmu_export {

// An exported model as FMI sees it: variables, modes and steps. Its methods throw Error.
class ExportedModel {
 public:
  using Value = std::variant<double, std::int64_t, bool, std::string>;

  // `context` gives the stop token, the observer and the installed tree.
  ExportedModel(std::string resources_folder, const std::string& token, Simulation::Options context);

  void set_times(double start, std::optional<double> stop);
  void enter_initialisation();
  void exit_initialisation();
  // Gives false if the run ends within the step.
  bool do_step(double start, double length);
  double seconds() const { return simulation ? simulation->now().seconds() : start_time.seconds(); }
  // Gives the summary of the run.
  std::string terminate();
  void reset();

  const Variable& variable(std::uint32_t reference) const;
  // It has the variable's own type.
  const Value& get(std::uint32_t reference);
  void set(std::uint32_t reference, Value value);

 private:
  enum class Mode { instantiated, initialising, stepping, terminated };

  void expect(Mode wanted, const char* action) const;
  void start_if_stale();
  std::optional<Simulation::Value> signal_for(std::size_t index) const;
  void send_changed_inputs();
  void read_outputs();

  std::string resources;
  Manifest manifest;
  Simulation::Options options;
  Mode mode = Mode::instantiated;
  Time start_time;
  std::optional<Time> stop_time;
  std::vector<Value> values;
  std::vector<Value> sent;  // Of the inputs, as the simulation has them.
  std::map<std::string, double> changed_parameters;
  std::optional<Simulation>
      simulation;  // Absent until a value is needed, and again once a start value changes.
};

}  // namespace aggsim::fmu_export
