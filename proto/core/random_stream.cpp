#include <Random123/philox.h>
#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/random_stream.hpp>
#include <algorithm>
#include <bit>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/lognormal_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <boost/random/triangle_distribution.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <boost/random/weibull_distribution.hpp>
#include <cmath>

namespace aggsim {
namespace {

using Philox = r123::Philox4x64;

// Above this, a double cannot tell adjacent draws apart.
constexpr double largest_poisson_mean = 1e15;

// A generator for a draw that takes a single word.
struct OneWord {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return RandomStream::min(); }
  static constexpr result_type max() { return RandomStream::max(); }
  result_type operator()() const { return word; }

  result_type word;
};

// Hashes a name into a key, with Philox as the mixing function. std::hash would differ between libraries.
Philox::key_type absorb(Philox::key_type key, std::string_view name) {
  constexpr std::size_t bytes_a_block = 24;
  for (std::size_t start = 0; start <= name.size(); start += bytes_a_block) {
    Philox::ctr_type words{{0, 0, 0, name.size()}};
    const std::string_view part = name.substr(start, bytes_a_block);
    for (std::size_t i = 0; i < part.size(); ++i) {
      words[i / 8] |= std::uint64_t{static_cast<unsigned char>(part[i])} << (i % 8 * 8);
    }
    const Philox::ctr_type mixed = Philox()(words, key);
    key = {{mixed[0], mixed[1]}};
  }
  return key;
}

[[noreturn]] void refuse(const char* distribution, const char* argument, const char* rule, double given) {
  throw Error(fmt::format("the {} of {} must be {}, not {}", argument, distribution, rule, given));
}

void need_finite(const char* distribution, const char* argument, double given) {
  if (!std::isfinite(given)) refuse(distribution, argument, "a finite number", given);
}

void need_not_negative(const char* distribution, const char* argument, double given) {
  if (given < 0) refuse(distribution, argument, "0 or more", given);
  need_finite(distribution, argument, given);
}

void need_positive(const char* distribution, const char* argument, double given) {
  if (given <= 0) refuse(distribution, argument, "more than 0", given);
  need_finite(distribution, argument, given);
}

template <class Number>
void need_ordered(const char* distribution, Number low, Number high) {
  need_finite(distribution, "low end", static_cast<double>(low));
  need_finite(distribution, "high end", static_cast<double>(high));
  if (low > high) {
    throw Error(fmt::format("the low end of {}, {}, is above its high end, {}; write the lower one first",
                            distribution, low, high));
  }
}

}  // namespace

RandomStream::RandomStream(std::uint64_t seed, std::uint64_t replication, std::string_view aggregate,
                           std::string_view stream)
    : counter{0, seed, replication} {
  const Philox::key_type names = absorb(absorb({{0, 0}}, aggregate), stream);
  key = {names[0], names[1]};
}

void RandomStream::refill() {
  const Philox::ctr_type drawn = Philox()({{counter[0]++, counter[1], counter[2], 0}}, {{key[0], key[1]}});
  block = {drawn[0], drawn[1], drawn[2], drawn[3]};
  used = 0;
}

double RandomStream::uniform(double low, double high) {
  need_ordered("uniform", low, high);
  return std::lerp(low, high, uniform());
}

std::int64_t RandomStream::uniform_int(std::int64_t low, std::int64_t high) {
  need_ordered("uniform_int", low, high);
  return boost::random::uniform_int_distribution<std::int64_t>(low, high)(*this);
}

// The first step of Boost's ziggurat, which settles 98 draws in 100, without the registers that the rest
// needs. It gains 3.2% of instructions.
double RandomStream::exponential(double mean) {
  if (used == block.size()) return exponential_after_refill(mean);
  if (std::bit_cast<std::uint64_t>(mean) >= std::bit_cast<std::uint64_t>(HUGE_VAL))
    return exponential_in_full(mean);
  OneWord word{block[used]};
  const auto [fraction, layer] = boost::random::detail::generate_int_float_pair<double, 8>(word);
  const double* const widths = boost::random::detail::exponential_table<double>::table_x;
  const double drawn = fraction * widths[layer];
  if (drawn >= widths[layer + 1]) return exponential_in_full(mean);
  ++used;
  return mean * drawn;
}

[[gnu::noinline]] double RandomStream::exponential_after_refill(double mean) {
  refill();
  return exponential(mean);
}

[[gnu::noinline]] double RandomStream::exponential_in_full(double mean) {
  need_not_negative("exponential", "mean", mean);
  return mean * boost::random::exponential_distribution<>()(*this);
}

double RandomStream::normal(double mean, double sd) {
  need_finite("normal", "mean", mean);
  need_not_negative("normal", "standard deviation", sd);
  return boost::random::normal_distribution<>(mean, sd)(*this);
}

double RandomStream::lognormal(double mean, double sd) {
  need_positive("lognormal", "mean", mean);
  need_not_negative("lognormal", "standard deviation", sd);
  const double variance = std::log1p((sd / mean) * (sd / mean));
  return mean * boost::random::lognormal_distribution<>(-variance / 2, std::sqrt(variance))(*this);
}

double RandomStream::triangular(double low, double mode, double high) {
  need_ordered("triangular", low, high);
  if (std::isnan(mode) || mode < low || mode > high) {
    refuse("triangular(low, mode, high)", "mode", "between the low and high ends", mode);
  }
  if (low == high) return low;
  return boost::random::triangle_distribution<>(low, mode, high)(*this);
}

double RandomStream::erlang(double k, double mean) {
  if (!std::isfinite(k) || k < 1 || k != std::floor(k)) {
    refuse("erlang(k, mean)", "k", "a whole number from 1 up", k);
  }
  need_not_negative("erlang", "mean", mean);
  return mean / k * gamma(k, 1);
}

double RandomStream::gamma(double shape, double scale) {
  need_positive("gamma", "shape", shape);
  need_positive("gamma", "scale", scale);
  // Boost's rejection loop loses all precision for a huge shape, where the distribution is normal anyway.
  if (shape > 1e12) return scale * normal(shape, std::sqrt(shape));
  return boost::random::gamma_distribution<>(shape, scale)(*this);
}

double RandomStream::weibull(double shape, double scale) {
  need_positive("weibull", "shape", shape);
  need_positive("weibull", "scale", scale);
  return boost::random::weibull_distribution<>(shape, scale)(*this);
}

double RandomStream::poisson(double mean) {
  need_not_negative("poisson", "mean", mean);
  if (mean > largest_poisson_mean) refuse("poisson", "mean", "at most 1e15", mean);
  if (mean == 0) return 0;
  return static_cast<double>(boost::random::poisson_distribution<std::int64_t>(mean)(*this));
}

std::size_t RandomStream::choose(std::span<const double> weights) {
  double total = 0;
  for (const double weight : weights) {
    need_not_negative("a choice", "weight", weight);
    total += weight;
  }
  need_positive("a choice", "total weight", total);
  const double drawn = uniform() * total;
  std::size_t index = 0;
  for (double sum = weights[0]; sum <= drawn && sum < total;) sum += weights[++index];
  return index;
}

}  // namespace aggsim
