#pragma once

#include <span>

#include "aggregates/fmu/variable.hpp"

namespace aggsim::fmu {

// Whether each real is within 1e-12 of the other's size, or of `scale` if that is more, and the rest is
// equal.
bool nearly_equal(std::span<const Scalar> a, std::span<const Scalar> b, double scale = 0);

// What one output has sent at time 0.
class Settling {
 public:
  // Whether it is to be sent, in which case it counts as sent.
  bool is_change(std::span<const Scalar> value);

 private:
  std::vector<Values> recent;  // The last, and before it those that each were nearly equal to the next.
  double largest = 0;
};

}  // namespace aggsim::fmu
