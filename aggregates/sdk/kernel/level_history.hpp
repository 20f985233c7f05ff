#pragma once

#include <optional>

#include "proto/core/bounded_series.hpp"

namespace aggsim::kernel {

// The time series of one level.
struct LevelHistory {
  void add(double length, double value) {
    if (shown) shown->add(length, value);
    if (trend) trend->add(length, value);
  }

  std::optional<BoundedSeries> shown;
  // Only for a queue's length. Its size is fixed, so the test for growth does not depend on what is saved.
  std::optional<BoundedSeries> trend;
};

}  // namespace aggsim::kernel
