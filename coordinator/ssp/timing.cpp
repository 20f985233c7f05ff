#include "coordinator/ssp/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace aggsim::coordinator::ssp {

double default_period(const SystemStructure& structure) {
  constexpr double shortest = 1e-9;
  double period = INFINITY;
  double internal = 0;
  for (const auto& [location, fmu] : structure.fmus) {
    if (fmu.suggested_step >= shortest) period = std::min(period, fmu.suggested_step);
    if (fmu.internal_step >= shortest) internal = std::max(internal, fmu.internal_step);
  }
  if (std::isinf(period)) {
    const double length = structure.stop_time.value_or(structure.start_time) - structure.start_time;
    period = length > 0 ? std::max(shortest, std::pow(10, std::floor(std::log10(length) + 1e-9) - 3)) : 1e-3;
  }
  return internal > 0 ? std::max(1.0, std::ceil(period / internal - 1e-6)) * internal : period;
}

std::string seconds_text(double seconds) { return fmt::format("{:.15g} s", seconds); }

}  // namespace aggsim::coordinator::ssp
