#pragma once

#include <optional>

#include "proto/core/bounded_series.hpp"

namespace aggsim::kernel {

// What is kept of one level over time.
struct History {
  void add(double length, double value) {
    if (shown) shown->add(length, value);
    if (trend) trend->add(length, value);
  }

  std::optional<BoundedSeries> shown;
  // Of a queue. Its rows do not depend on how much is saved, and so neither does the test of growth.
  std::optional<BoundedSeries> trend;
};

}  // namespace aggsim::kernel
