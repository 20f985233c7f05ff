#include <aggsim/sdk.hpp>

#include "aggregates/library/deferred_failure.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class RealFormula : public Aggregate {
  RealInputs inputs{this};
  Output<Real> out{this, "out", {.about = "the value, at the start and whenever inputs have come"}};
  Param<double> value{this, "value", "expression of the inputs and now"};
  PortUnits units{this};
  DeferredFailure at_start{this};

  void on_setup() override {
    inputs.make();
    units.apply({&out}, &inputs);
  }
  void on_start() override { inputs.ports().empty() ? out.send(value()) : on_inputs(); }
  void on_inputs() override {
    if (const std::optional<double> result = at_start.attempt([this] { return value(); })) out.send(*result);
  }
};

}  // namespace

AggregateType formula_type() {
  return type_of<RealFormula>("formula", "Computes a real value from its inputs.");
}

}  // namespace aggsim::library
