#pragma once

#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>
#include <memory>
#include <vector>

namespace aggsim::library {

// The parameter `inputs`, with a held real input for each name in it.
class RealInputs {
 public:
  // Whether `aggsim describe` lists the inputs among the ports.
  enum class Listed { no, yes };

  explicit RealInputs(Aggregate* aggregate, Listed listed = Listed::yes)
      : owner(aggregate),
        names(aggregate, "inputs",
              "held real inputs for expressions: their names, or a map of names to starting values",
              optional) {
    if (listed == Listed::yes) more.emplace(aggregate, "a held real input for each name in inputs");
  }

  // From on_setup. Reports names that cannot be used.
  void make();

  const std::vector<std::unique_ptr<Held<Real>>>& ports() const { return held; }
  // Those ports and then these, as for PortUnits.
  std::vector<Port*> ports_after(std::vector<Port*> others) const;

 private:
  double start_of(const Setting& entry) const;

  Aggregate* owner;
  Param<Setting> names;
  std::optional<MorePorts> more;
  std::vector<std::unique_ptr<Held<Real>>> held;
};

// The same in a type for entities, where such inputs are the exception.
struct EntityInputs : RealInputs {
  explicit EntityInputs(Aggregate* aggregate) : RealInputs(aggregate, Listed::no) {}
};

}  // namespace aggsim::library
