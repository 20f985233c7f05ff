#include "coordinator/experiment/mean.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace aggsim::coordinator {
namespace {

// Nearly all figures of an experiment have the same n, and a quantile costs microseconds.
double student_factor(std::uint64_t n) {
  thread_local std::uint64_t known_n = 0;
  thread_local double factor = 0;
  if (n != known_n) factor = quantile(boost::math::students_t(static_cast<double>(n - 1)), 0.975);
  known_n = n;
  return factor;
}

}  // namespace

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
  const auto count = static_cast<double>(n);
  const double mean = first + sum / count;
  if (n == 1) return {n, mean};
  const double half_width = student_factor(n) * std::sqrt(std::max(squares, 0.0) / (count - 1) / count);
  return {n, mean, mean - half_width, mean + half_width};
}

}  // namespace aggsim::coordinator
