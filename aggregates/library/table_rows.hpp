#pragma once

#include <aggsim/param.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "aggregates/library/profile.hpp"
#include "aggregates/library/table_file.hpp"

namespace aggsim::library {

// The values of a `table` over time. It reads a file only as far as the time has come.
class TableRows {
 public:
  // From on_setup, one of these two, with the parameter `repeat` if there is one.
  void list(const std::vector<std::vector<Point>>& columns, std::optional<Period> repeat);
  void stream(std::unique_ptr<TableFile> file, std::vector<std::size_t> columns,
              std::optional<Period> repeat);

  // From on_start. With `linear`, the values lie on straight lines between the rows.
  void start(bool linear);
  // Of the next row.
  std::optional<Time> next_time() const { return has_coming ? std::optional(coming.time) : std::nullopt; }
  // Passes the next row, unless that lies after `time`.
  bool pass_row(Time time);
  // False before the first row, unless it is linear.
  bool has_value() const { return has_passed || (is_linear && has_coming); }
  // Between the last row that was passed and the next. `later` is in nanoseconds.
  double value(std::size_t column, Time time, double later = 0) const;

 private:
  struct Row {
    Time time;
    std::vector<double> values;
  };

  void read_coming();
  bool read_in_cycle();

  std::optional<Period> period;
  std::vector<Row> listed;
  bool first_is_carried_over = false;
  std::size_t listed_taken = 0;
  std::unique_ptr<TableFile> table;
  std::vector<std::size_t> table_columns;
  Nanoseconds cycle = 0;
  bool is_linear = false;
  Row passed;
  Row coming;
  bool has_passed = false;
  bool has_coming = false;
};

}  // namespace aggsim::library
