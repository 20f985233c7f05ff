#include "aggregates/sdk/kernel/quantile_sketch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace aggsim::kernel {
namespace {

// A bucket's key is a double's exponent and the first 6 bits of its mantissa, rounded to the nearest.
constexpr unsigned dropped_bits = 52 - 6;
constexpr std::uint32_t buckets_an_octave = 64;
constexpr double most_bars = 48;

constexpr std::uint64_t half_a_bucket = std::uint64_t{1} << (dropped_bits - 1);

std::uint32_t key_of(double magnitude) {
  return static_cast<std::uint32_t>((std::bit_cast<std::uint64_t>(magnitude) + half_a_bucket) >>
                                    dropped_bits);
}

// Values in rising order, each with how often it came.
using Ranking = std::vector<std::pair<double, std::uint64_t>>;

// The nearest-rank percentile.
double quantile(const Ranking& ranking, std::uint64_t count, std::uint64_t percent) {
  const std::uint64_t wanted = (count * percent + 99) / 100;
  std::uint64_t passed = 0;
  return std::ranges::find_if(ranking, [&](const auto& one) { return (passed += one.second) >= wanted; })
      ->first;
}

// A bar's width is a power of two, so that no bucket straddles two.
Figures::Histogram histogram_of(const Ranking& ranking) {
  const double low = ranking.front().first;
  const double high = ranking.back().first;
  const double least_width =
      std::max({high / most_bars - low / most_bars, std::max(-low, high) / 128, 1e-300});
  Figures::Histogram result;
  result.width = high == 0 && low == 0 ? 1 : std::exp2(std::ceil(std::log2(least_width)));
  const double first = std::floor(low / result.width);
  result.start = first * result.width;
  for (const auto& [value, times] : ranking) {
    const auto bar = static_cast<std::size_t>(std::floor(value / result.width) - first);
    result.counts.resize(bar + 1);
    result.counts[bar] += times;
  }
  return result;
}

}  // namespace

void QuantileSketch::Buckets::cover(double magnitude) {
  if (const std::uint32_t key = key_of(magnitude); key - first_key >= counts.size()) widen(key);
}

void QuantileSketch::Buckets::add(double magnitude) {
  cover(magnitude);
  const std::uint32_t key = key_of(magnitude);
  if (++counts[key - first_key] == 0) carry(key);
}

[[gnu::cold, gnu::noinline]] void QuantileSketch::Buckets::carry(std::uint32_t key) {
  carried[key] += UINT16_MAX + 1;
}

// Zero has the key 0, and the sign puts a negative value past every bucket. With the unrolled loops of `add`,
// this gains 5.8% of instructions.
[[gnu::always_inline]] inline const double* QuantileSketch::Buckets::add_while_usual(const double* value,
                                                                                     const double* end) {
  std::uint16_t* const buckets = counts.data();
  const std::size_t size = counts.size();
  const std::uint64_t least = (std::uint64_t{first_key} << dropped_bits) - half_a_bucket;
  if (first_key == 0) return value;
#pragma GCC unroll 4
  for (; value != end; ++value) {
    const std::uint64_t index = (std::bit_cast<std::uint64_t>(*value) - least) >> dropped_bits;
    if (index >= size) break;
    if (++buckets[index] == 0) [[unlikely]] {
      carry(first_key + index);
    }
  }
  return value;
}

void QuantileSketch::Buckets::widen(std::uint32_t key) {
  const std::uint32_t octave = key - key % buckets_an_octave;
  if (counts.empty()) first_key = octave;
  // Reserve exactly, or the vector would double its capacity.
  counts.reserve(std::max<std::size_t>(first_key + counts.size(), octave + buckets_an_octave) -
                 std::min(first_key, octave));
  if (key < first_key) {
    counts.insert(counts.begin(), first_key - octave, 0);
    first_key = octave;
  } else {
    counts.resize(octave + buckets_an_octave - first_key);
  }
}

template <class Visit>
void QuantileSketch::Buckets::each(const Visit& visit) const {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const auto high_bits = carried.find(first_key + i);
    const std::uint64_t count = counts[i] + (high_bits != carried.end() ? high_bits->second : 0);
    if (count > 0) visit(std::bit_cast<double>((first_key + i) << dropped_bits), count);
  }
}

void QuantileSketch::add(std::span<const double> values) {
  if (values.empty()) return;
  if (count == 0) low = high = values.front();
  double new_sum = 0;
  double least = low;
  double greatest = high;
#pragma GCC unroll 8
  for (const double value : values) {
    new_sum += value;
    least = std::min(value, least);
    greatest = std::max(value, greatest);
  }
  // Of 0 and -0, the first that came counts.
  if (least < low) low = std::ranges::min(values);
  if (greatest > high) high = std::ranges::max(values);
  const auto added = static_cast<double>(values.size());
  const double new_mean = new_sum / added;
  double new_squares = 0;
#pragma GCC unroll 8
  for (const double value : values) new_squares += (value - new_mean) * (value - new_mean);
  // With the reserved ranking, making the buckets at once gains 2 to 4% of the time of a loop of 10,000
  // stations.
  if (count == 0 && high > 0) {
    double least_positive = high;
    for (const double value : values) least_positive = std::min(least_positive, value > 0 ? value : high);
    positive.cover(least_positive);
    positive.cover(high);
  }
  const double* const end = values.data() + values.size();
  for (const double* value = values.data(); (value = positive.add_while_usual(value, end)) != end; ++value) {
    if (*value == 0) {
      ++zeros;
    } else {
      (*value > 0 ? positive : negative).add(std::fabs(*value));
    }
  }
  // Chan, Golub and LeVeque's formula for the variance of two merged samples.
  const auto before = static_cast<double>(count);
  const double shift = count > 0 ? new_mean - sum / before : 0;
  squares += new_squares + shift * shift * before * added / (before + added);
  sum += new_sum;
  count += values.size();
}

Figures QuantileSketch::figures(std::span<const double> recent, bool with_histogram) const {
  QuantileSketch all = *this;
  all.add(recent);
  Figures result{.kind = Figures::Kind::tally, .count = all.count};
  if (all.count == 0) return result;

  Ranking ranking;
  ranking.reserve(count == 0 ? recent.size() : all.negative.size() + 1 + all.positive.size());
  const auto rank = [&](double value, std::uint64_t times) {
    ranking.emplace_back(std::clamp(value, all.low, all.high), times);
  };
  if (count == 0) {
    for (const double value : recent) rank(value, 1);
    std::ranges::sort(ranking);
  } else {
    all.negative.each([&](double magnitude, std::uint64_t times) { rank(-magnitude, times); });
    std::ranges::reverse(ranking);
    if (all.zeros > 0) rank(0, all.zeros);
    all.positive.each(rank);
  }

  const auto n = static_cast<double>(all.count);
  result.mean = std::clamp(all.sum / n, all.low, all.high);
  if (all.count > 1) result.stddev = all.low == all.high ? 0 : std::sqrt(all.squares / (n - 1));
  result.min = all.low;
  result.max = all.high;
  result.p50 = quantile(ranking, all.count, 50);
  result.p95 = quantile(ranking, all.count, 95);
  if (with_histogram) result.histogram = histogram_of(ranking);
  return result;
}

}  // namespace aggsim::kernel
