#pragma once

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {

// An FMU of version 3 that deals with its events inside a step.
class Fmi3 : public Instance {
 public:
  Fmi3(Binary& loaded, const Description& described) : Instance(loaded, described) {}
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

 private:
  // The FMU may keep a pointer to it.
  std::string resources = binary.resources() / "";
};

// One that has clocks, and so must be run in event mode.
std::unique_ptr<Instance> make_clocked_instance(Binary& binary, const Description& description);

}  // namespace aggsim::fmu
