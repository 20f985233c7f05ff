#include "aggregates/library/pool/kind.hpp"

namespace aggsim::library {

Kind::Kind(Aggregate* pool, Symbol its_name)
    : name(its_name),
      busy(pool, statistic("busy"), "units held"),
      utilization(pool, statistic("utilization"), "share of the units that is held") {}

bool Kind::show_change() {
  shown_held = held;
  shown_on_shift = on_shift;
  const auto used = static_cast<double>(held);
  const auto present = static_cast<double>(std::max(held, on_shift));
  busy.set(used);
  if (!overtime && on_shift > 0) {
    utilization.set(used / present);
    return false;
  }
  utilization.set(held > 0 ? used / present : 0, present);
  if (overtime) overtime->set(present - static_cast<double>(on_shift));
  return overtime != nullptr;
}

}  // namespace aggsim::library
