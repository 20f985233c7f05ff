#pragma once

#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>
#include <memory>
#include <vector>

namespace aggsim::library {

// The parameter `inputs`, with a held real input for each name in it.
class RealInputs {
 public:
  explicit RealInputs(Aggregate* aggregate)
      : owner(aggregate),
        names(aggregate, "inputs",
              "held real inputs for expressions: their names, or a map of names to starting values",
              optional),
        more(aggregate, "a held real input for each name in inputs") {}

  // From on_setup. Reports names that cannot be used.
  void make();

  const std::vector<std::unique_ptr<Held<Real>>>& ports() const { return held; }

 private:
  double start_of(const Setting& entry) const;

  Aggregate* owner;
  Param<Setting> names;
  MorePorts more;
  std::vector<std::unique_ptr<Held<Real>>> held;
};

// The parameter `units`, which gives real ports their units.
class PortUnits {
 public:
  explicit PortUnits(Aggregate* aggregate)
      : units(aggregate, "units", "map of real ports to their units, which links convert", optional) {}

  // From on_setup, with all the aggregate's real ports.
  void apply(std::vector<Port*> ports, const RealInputs* inputs = nullptr) const;

 private:
  Param<Setting> units;
};

}  // namespace aggsim::library
