#pragma once

#include <aggsim/param.hpp>
#include <cstdint>
#include <limits>

namespace aggsim::library {

inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

// The values that a whole-number parameter may take, both ends included.
struct Bounds {
  std::int64_t least;
  std::int64_t most = unlimited;
  const char* reason_for_most = "";  // Follows the number in a message: ", the pool's size".

  // From on_setup: evaluates the parameter once. A value out of bounds is refused, and gives `most`, as
  // does a parameter with no value.
  std::int64_t read(Param<std::int64_t>& parameter) const;
  // From on_setup: refuses a constant that is out of bounds.
  void check(EntityParam<std::int64_t>& parameter) const;
  // During the run. Throws Error for a value out of bounds.
  std::int64_t draw(EntityParam<std::int64_t>& parameter, const Entity& entity) const;
};

}  // namespace aggsim::library
