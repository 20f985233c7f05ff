#include "coordinator/experiment/mean.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace aggsim::coordinator {

// Nearly all figures of an experiment have the same n, and a quantile costs microseconds.
double student_quantile(std::uint64_t n, double probability) {
  thread_local std::pair<std::uint64_t, double> known;
  thread_local double factor = 0;
  if (known != std::pair(n, probability))
    factor = quantile(boost::math::students_t(static_cast<double>(n - 1)), probability);
  known = {n, probability};
  return factor;
}

void Mean::add(double value) {
  if (n == 0) first = value;
  const double distance = value - first;
  const double mean_before = n == 0 ? 0 : sum / static_cast<double>(n);
  sum += distance;
  ++n;
  squares += (distance - mean_before) * (distance - sum / static_cast<double>(n));
}

Estimate Mean::estimate() const {
  if (n == 0) return {};
  if (n == 1) return {n, mean()};
  const double half_width = student_quantile(n, 0.975) * std::sqrt(variance() / static_cast<double>(n));
  return {n, mean(), mean() - half_width, mean() + half_width};
}

}  // namespace aggsim::coordinator
