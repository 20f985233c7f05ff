#include "aggregates/library/table_rows.hpp"

#include <cmath>

namespace aggsim::library {

void TableRows::list(const std::vector<std::vector<Point>>& columns, std::optional<Period> repeat) {
  period = repeat;
  for (const std::vector<Point>& points : columns) {
    listed.resize(points.size());
    first_is_carried_over = !points.empty() && points.front().is_carried_over;
    for (std::size_t row = 0; row < points.size(); ++row) {
      listed[row].time = points[row].time;
      listed[row].values.push_back(points[row].value);
    }
  }
}

void TableRows::stream(std::unique_ptr<TableFile> file, std::vector<std::size_t> columns,
                       std::optional<Period> repeat) {
  period = repeat;
  table = std::move(file);
  table_columns = std::move(columns);
}

void TableRows::start(bool linear) {
  is_linear = linear;
  // The line to the first row comes from the last of the cycle before.
  if (linear && first_is_carried_over && period)
    listed.front().time = Time(listed.back().time - period->at(1));
  read_coming();
}

bool TableRows::pass_row(Time time) {
  if (!has_coming || coming.time > time) return false;
  std::swap(passed, coming);
  has_passed = true;
  read_coming();
  return true;
}

double TableRows::value(std::size_t column, Time time, double later) const {
  if (!has_passed) return coming.values[column];
  if (!is_linear || !has_coming || coming.time == passed.time) return passed.values[column];
  const double share =
      (to_double((time - passed.time).ns()) + later) / to_double((coming.time - passed.time).ns());
  return std::lerp(passed.values[column], coming.values[column], share);
}

void TableRows::read_coming() {
  has_coming = read_in_cycle();
  if (!period) return;
  if (!has_coming) {
    ++cycle;
    has_coming = read_in_cycle();
  }
  if (has_coming) coming.time = period->at(cycle) + coming.time.since_start();
}

// False at the end of a cycle, and then the first again.
bool TableRows::read_in_cycle() {
  if (table) {
    if (!table->next()) return false;
    coming.time = table->time();
    coming.values.clear();
    for (const std::size_t column : table_columns) coming.values.push_back(number_in(*table, column));
    if (period && coming.time > period->at(1)) table->fail("the time lies past \"repeat\"; make that longer");
    return true;
  }
  if (cycle > 0 && listed_taken == 0 && first_is_carried_over) ++listed_taken;
  const bool has_row = listed_taken < listed.size();
  if (has_row) coming = listed[listed_taken];
  listed_taken = has_row ? listed_taken + 1 : 0;
  return has_row;
}

}  // namespace aggsim::library
