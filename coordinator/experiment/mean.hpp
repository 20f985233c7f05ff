#pragma once

#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// The mean and the spread of one figure over replications, in constant memory. The last bits depend on
// the order of the values.
class Mean {
 public:
  void add(double value);
  Estimate estimate() const;

 private:
  std::uint64_t n = 0;
  // Sums are of distances from the first value, so that equal values have exactly that mean and no spread.
  double first = 0;
  double sum = 0;
  double squares = 0;  // Of distances from the mean, by Welford's method.
};

}  // namespace aggsim::coordinator
