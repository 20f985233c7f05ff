#pragma once

#include <aggsim/statistics.hpp>
#include <deque>
#include <optional>

#include "aggregates/library/capacity.hpp"

namespace aggsim::library {

// One kind of a pool's units. A pool with `size` has one, with no name.
struct Kind {
  // Negative while more are held than are on shift.
  std::int64_t free() { return size.now() - held; }

  Symbol name;
  Capacity size;
  std::int64_t held = 0;
  std::optional<Level> busy;
  std::optional<Level> utilization;
  std::optional<Level> overtime;
};

using Kinds = std::deque<Kind>;

// A count for each kind.
using KindCounts = std::vector<std::int64_t>;

}  // namespace aggsim::library
