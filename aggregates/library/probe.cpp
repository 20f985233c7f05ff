#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>

#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Probe : public Aggregate {
  Held<Real> in{this, "in", 0, Handler<>(&Probe::record)};
  PortUnits units{this};
  Level value{this, "value", "the input's value"};

  void on_setup() override {
    units.apply({&in});
    value.set_unit(in.unit());
    value.keep_detail();
  }
  void record() { value.set(in()); }
};

}  // namespace

AggregateType probe_type() { return type_of<Probe>("probe", "Records a real signal over time."); }

}  // namespace aggsim::library
