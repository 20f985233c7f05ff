#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace aggsim {

// Random numbers that depend on the four parts of their key and on nothing else (rule 9).
// Each distribution throws Error, naming itself, for arguments outside its domain.
class RandomStream {
 public:
  RandomStream() = default;
  RandomStream(std::uint64_t seed, std::uint64_t replication, std::string_view aggregate,
               std::string_view stream);

  // A uniform random bit generator, for distributions that are not listed here.
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() {
    if (used == block.size()) refill();
    return block[used++];
  }

  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }  // In [0, 1).
  double uniform(double low, double high);
  std::int64_t uniform_int(std::int64_t low, std::int64_t high);  // Both ends included.
  double exponential(double mean);
  double normal(double mean, double sd);
  double lognormal(double mean, double sd);  // Of the value itself, not of its logarithm.
  double triangular(double low, double mode, double high);
  double erlang(double k, double mean);
  double gamma(double shape, double scale);
  double weibull(double shape, double scale);
  double poisson(double mean);
  // An index, with a chance in proportion to its weight.
  std::size_t choose(std::span<const double> weights);

 private:
  void refill();
  double exponential_after_refill(double mean);
  double exponential_in_full(double mean);

  std::array<std::uint64_t, 2> key{};
  std::array<std::uint64_t, 3> counter{};
  std::array<std::uint64_t, 4> block{};
  std::size_t used = 4;
};

}  // namespace aggsim
