#include "aggregates/fmu/settling.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace aggsim::fmu {
namespace {

constexpr double rounding = 1e-12;
// Rounding cycles through a few values at most.
constexpr std::size_t most_remembered = 256;

// By bits, so that a loop that passes NaN round settles too.
bool same(const Scalar& a, const Scalar& b) {
  if (!std::holds_alternative<double>(a)) return a == b;
  return std::bit_cast<std::uint64_t>(std::get<double>(a)) ==
         std::bit_cast<std::uint64_t>(std::get<double>(b));
}

}  // namespace

bool nearly_equal(std::span<const Scalar> a, std::span<const Scalar> b, double scale) {
  return std::ranges::equal(a, b, [&](const Scalar& one, const Scalar& other) {
    const double* x = std::get_if<double>(&one);
    const double* y = std::get_if<double>(&other);
    if (x == nullptr || y == nullptr || !std::isfinite(*x)) return same(one, other);
    return std::fabs(*x - *y) <= rounding * std::max(std::fabs(*x), scale);
  });
}

bool Settling::is_change(std::span<const Scalar> value) {
  // A loop that settles at 0 keeps the rounding errors of the values that it started from.
  if (recent.empty() || !nearly_equal(recent.back(), value, std::min(largest, 1.0))) recent.clear();
  if (std::ranges::any_of(recent, [&](const Values& sent) { return std::ranges::equal(sent, value, same); }))
    return false;
  if (recent.size() == most_remembered) recent.erase(recent.begin());
  recent.emplace_back(value.begin(), value.end());
  for (const Scalar& element : value) {
    if (const double* real = std::get_if<double>(&element)) largest = std::max(largest, std::fabs(*real));
  }
  return true;
}

}  // namespace aggsim::fmu
