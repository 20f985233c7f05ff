#pragma once

#include <algorithm>
#include "coordinator/experiment/estimates.hpp"

namespace aggsim::coordinator {

// The quantile of Student's t for a mean of `n` values.
double student_quantile(std::uint64_t n, double probability);

// The mean and the spread of one figure over replications, in constant memory. The last bits depend on
// the order of the values.
class Mean {
 public:
  void add(double value);
  Estimate estimate() const;
  std::uint64_t count() const { return n; }
  // These need one value, and two.
  double mean() const { return first + sum / static_cast<double>(n); }
  double variance() const { return std::max(squares, 0.0) / static_cast<double>(n - 1); }

 private:
  std::uint64_t n = 0;
  // Sums are of distances from the first value, so that equal values have exactly that mean and no spread.
  double first = 0;
  double sum = 0;
  double squares = 0;  // Of distances from the mean, by Welford's method.
};

}  // namespace aggsim::coordinator
