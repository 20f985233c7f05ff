#include "proto/core/bounded_series.hpp"

namespace aggsim {

void BoundedSeries::begin_row(double length, double value) {
  const Row row{length, length * value, value, value};
  if (open.length > 0 && open.low == value && open.high == value) return open.join(row);
  if (open.length > 0) closed.push_back(open);
  open = row;
  if (closed.size() >= limit) merge_rows();
}

void BoundedSeries::merge_rows() {
  // Any two adjacent rows that remain are together longer than `width`, so at most half the rows remain.
  double span = 0;
  for (const Row& row : closed) span += row.length;
  width = 4 * span / static_cast<double>(limit);
  std::size_t last = 0;
  for (std::size_t i = 1; i < closed.size(); ++i) {
    if (closed[last].length + closed[i].length <= width) {
      closed[last].join(closed[i]);
    } else {
      closed[++last] = closed[i];
    }
  }
  closed.resize(last + 1);
}

std::vector<Figures::Stretch> BoundedSeries::stretches(Unit unit) const {
  std::vector<Figures::Stretch> result;
  double start = 0;
  const auto append = [&](const Row& row) {
    result.push_back({start / to_double(unit.one().ns()), row.low,
                      std::clamp(row.area / row.length, row.low, row.high), row.high});
    start += row.length;
  };
  std::ranges::for_each(closed, append);
  if (open.length > 0) append(open);
  return result;
}

}  // namespace aggsim
