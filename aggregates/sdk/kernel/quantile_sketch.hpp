#pragma once

#include <aggsim/figures.hpp>
#include <map>
#include <span>
#include <vector>

namespace aggsim::kernel {

// The moments and quantiles of any number of values, in bounded memory. Values are counted in buckets, 64
// to each power of two, so a quantile is within 1/128 of the true one, and exact for whole numbers to 128.
class QuantileSketch {
 public:
  void add(std::span<const double> values);

  // Includes the values in `recent`. If the sketch itself is empty, the quantiles are exact.
  Figures figures(std::span<const double> recent, bool with_histogram) const;

 private:
  // The buckets for one sign, from the least that is in use to the greatest.
  class Buckets {
   public:
    void cover(double magnitude);
    void add(double magnitude);
    // Adds values for as long as each is positive, and its bucket exists. Gives where it stopped.
    const double* add_while_usual(const double* value, const double* end);
    std::size_t size() const { return counts.size(); }
    // Calls visit(middle, count) for each bucket in use.
    template <class Visit>
    void each(const Visit& visit) const;

   private:
    void carry(std::uint32_t key);
    void widen(std::uint32_t key);

    // The low 16 bits of each count. The rest is in `carried`, by key, which few buckets ever need.
    std::vector<std::uint16_t> counts;
    std::map<std::uint32_t, std::uint64_t> carried;
    std::uint32_t first_key = 0;
  };

  std::uint64_t count = 0;
  double sum = 0;
  double squares = 0;  // The sum of squared differences from the mean.
  double low = 0;
  double high = 0;
  std::uint64_t zeros = 0;
  Buckets positive;
  Buckets negative;
};

}  // namespace aggsim::kernel
