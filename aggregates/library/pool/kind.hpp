#pragma once

#include <aggsim/statistics.hpp>
#include <memory>
#include <vector>

#include "aggregates/library/capacity.hpp"

namespace aggsim::library {

// One kind of a pool's units. A pool with `size` has one, with no name.
struct Kind {
  Kind(Aggregate* pool, Symbol its_name);

  // Negative while more are held than are on shift.
  std::int64_t free() const { return on_shift - held; }
  // Brings its levels up to date. True if that may have changed `overtime`.
  bool show() { return (held != shown_held || on_shift != shown_on_shift) && show_change(); }
  // "busy[nurse]".
  std::string statistic(const std::string& word) const {
    return name.str().empty() ? word : word + "[" + name.str() + "]";
  }

  Symbol name;
  std::int64_t held = 0;
  std::int64_t on_shift = 0;  // What `size` gave when the pool last looked.
  Capacity size;
  Level busy;
  Level utilization;
  std::unique_ptr<Level> overtime;  // With a roster.

 private:
  bool show_change();

  std::int64_t shown_held = 0;
  std::int64_t shown_on_shift = -1;
};

using Kinds = std::vector<std::unique_ptr<Kind>>;

// A count for each kind.
using KindCounts = std::vector<std::int64_t>;

}  // namespace aggsim::library
