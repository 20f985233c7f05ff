#pragma once

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {

// An FMU of version 3 that deals with its events inside a step.
class Fmi3 : public Instance {
 public:
  Fmi3(Binary& loaded, const Description& described, Use its_use) : Instance(loaded, described, its_use) {}
  ~Fmi3() override { release(fmi3::free_instance); }

 protected:
  struct StepOutcome {
    double
        reached;  // It may differ from the step's end even if not `early`: a fixed solver lands where it can.
    bool event = false;
    bool stop = false;
    bool early = false;
  };

  Handle instantiate_with(bool debug, bool event_mode, bool early_return);
  StepOutcome do_step(double from, double length);

  Handle instantiate(bool debug) override { return instantiate_with(debug, false, false); }
  void configure(const std::vector<Assignment>& start) override;
  void enter_initialisation(const Span& span) override;
  void exit_initialisation() override { call(fmi3::exit_initialisation); }
  void terminate() override { call(fmi3::terminate); }
  void get(const Variable& variable, Values& values) override;
  void set(const Variable& variable, const Values& values) override;
  std::optional<double> step(double from, double length) override;
  void get_reals(const Variable& variable, double* values) override;
  void set_reals(const Variable& variable, const double* values) override;
  bool complete_step() override;
  bool update_discrete_states() override;

 private:
  static void on_intermediate_update(void* environment, double time, bool set_wanted, bool, bool, bool,
                                     bool* returns, double*);

  std::exception_ptr failed_update;
  // The FMU may keep a pointer to it.
  std::string resources = binary.resources() / "";
};

// One that leaves its events to the importer.
std::unique_ptr<Instance> make_event_mode_instance(Binary& binary, const Description& description, Use use);

}  // namespace aggsim::fmu
