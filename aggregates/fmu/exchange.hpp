#pragma once

#include <aggsim/ports.hpp>

#include "aggregates/fmu/bindings.hpp"
#include "aggregates/fmu/instance.hpp"
#include "aggregates/fmu/settling.hpp"

namespace aggsim::fmu {

// An FMU's ports, and the passing of values between them and its variables.
class Exchange {
 public:
  // From on_setup.
  Exchange(Aggregate* aggregate, const std::vector<Binding>& bindings);

  const std::vector<Port*>& real_ports() const { return reals; }
  // Reads the input arrays: a port may set one element, but the FMU takes them only whole.
  void start(Instance& instance);
  bool has_linked_input() const;
  // Takes the values that the inputs hold now as those that `set_inputs` will give to the FMU.
  void latch_inputs();
  // The same, and names the variables that this changes by more than rounding.
  std::vector<std::string> latch_changes();
  // An input that has had no signal is never set, and so keeps its start value.
  void set_inputs(Instance& instance);
  void send_outputs(Instance& instance);
  // For time 0. A value that differs from the last by rounding alone, and has been sent before, is no change:
  // a loop would otherwise go round for ever in its last bit.
  void send_changed_outputs(Instance& instance);

  class Inlet {
   public:
    explicit Inlet(Binding bound) : binding(std::move(bound)) {}
    virtual ~Inlet() = default;
    // Writes the held value into the variable's, if a signal has come since the last call.
    virtual bool latch(Values& values) = 0;
    virtual const InputPort& input() const = 0;

    const Binding binding;
  };

  class Outlet {
   public:
    explicit Outlet(Binding bound) : binding(std::move(bound)) {}
    virtual ~Outlet() = default;
    virtual const OutputPort& output() const = 0;
    // Takes the values that the port carries.
    virtual void send(std::span<const Scalar> values) = 0;

    const Binding binding;
    Settling settling;
  };

  // An FMU's variable with the ports that stand for it.
  struct Slot {
    bool is_observed() const;
    // False if no one needs it.
    bool read(Instance& instance);
    void send(bool only_changes);

    const Variable* variable;
    std::vector<std::unique_ptr<Inlet>> inlets;
    std::vector<std::unique_ptr<Outlet>> outlets;
    Values values;
    bool unset = false;  // The FMU has yet to be given `values`.
  };

  std::vector<Slot> inputs;
  std::vector<Slot> outputs;

 private:
  std::vector<Port*> reals;
};

}  // namespace aggsim::fmu
