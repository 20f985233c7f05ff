#pragma once

#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>
#include <vector>

namespace aggsim {

// The parameter `units`, with which a model gives real ports their units.
class PortUnits {
 public:
  explicit PortUnits(Aggregate* aggregate)
      : units(aggregate, "units", "map of real ports to their units, which links convert", optional) {}

  // From on_setup, with all the aggregate's real ports.
  void apply(const std::vector<Port*>& ports) const;

 private:
  Param<Setting> units;
};

}  // namespace aggsim
