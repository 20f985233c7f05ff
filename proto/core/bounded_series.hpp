#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/figures.hpp>
#include <algorithm>
#include <vector>

namespace aggsim {

// A value's history in a bounded number of rows. While they suffice, each value has a row of its own.
// After that, neighbours are joined, and a row keeps their extremes and their mean.
class BoundedSeries {
 public:
  explicit BoundedSeries(std::size_t most_rows) : limit(std::max<std::size_t>(most_rows, 8)) {}

  // It had `value` for the next `length` nanoseconds.
  void add(double length, double value) {
    if (open.length + length > width) [[unlikely]] {
      return begin_row(length, value);
    }
    open.join({length, length * value, value, value});
  }

  std::vector<Figures::Stretch> stretches(Unit unit) const;

 private:
  struct Row {
    double length = 0;
    double area = 0;
    double low = 0;
    double high = 0;

    void join(const Row& other) {
      length += other.length;
      area += other.area;
      low = std::min(low, other.low);
      high = std::max(high, other.high);
    }
  };

  void begin_row(double length, double value);
  void merge_rows();

  Row open;
  double width = 0;  // Neighbours are joined up to this length.
  std::vector<Row> closed;
  std::size_t limit;
};

}  // namespace aggsim
