#include <aggsim/sdk.hpp>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Watch : public Aggregate {
  RealInputs inputs{this};
  Output<Entity> out{this, "out", {.about = "a new entity each time the condition turns true"}};
  Param<bool> when{this, "when", "condition on the inputs and now"};
  PortUnits units{this};
  Count fired{this, "fired", "times that the condition turned true"};
  Event turn{this, "turn", &Watch::follow};
  When changed{this, "changed", turn, [this] { return when() != holds; }};
  bool holds = false;

  void on_setup() override {
    inputs.make();
    units.apply({}, &inputs);
  }

  void follow() {
    holds = !holds;
    if (!holds) return;
    fired.add();
    out.send(create_entity());
    if (tag() == Tag() && !inputs.ports().empty()) {
      warn(
          "it fired at the start, when every input is still 0; to avoid that, add \"and now > 0\" to "
          "\"when\"");
    }
  }
};

}  // namespace

AggregateType watch_type() {
  return type_of<Watch>("watch", "Sends an entity each time a condition turns true.");
}

}  // namespace aggsim::library
