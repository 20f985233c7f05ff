#pragma once

#include <aggsim/param.hpp>
#include <memory>
#include <optional>

#include "proto/core/csv/cells.hpp"
#include "proto/core/csv/header.hpp"
#include "proto/core/csv/rows.hpp"

namespace aggsim::library {

// A CSV table with a column `time` that never goes back, read a row at a time.
class TableFile {
 public:
  // From on_setup: reads the header. A bad one is reported as a mistake in the model, and gives null.
  static std::unique_ptr<TableFile> open(Aggregate* aggregate, const Parameter& file, const Path& place,
                                         const Param<Setting>& columns);
  TableFile(Aggregate* aggregate, std::string file_path, csv::Header found);

  // The columns other than `time`.
  const std::vector<Symbol>& names() const { return other_names; }

  // Moves to the next row. At the end it gives false, and then the first again. Throws Error for a bad row.
  bool next();

  // Goes back to before the first row.
  void rewind() { rows.reset(); }
  // Whether times may lie before the origin, name a weekday and come in any order, as in a profile that
  // repeats.
  void read_as_cycle(bool is_cycle);

  Time time() const { return Time(row_time.offset); }
  CycleTime time_in_cycle() const { return row_time; }
  const std::string& time_as_written() const { return time_text; }
  // Whether that of `names` has become part of the time.
  bool is_day(std::size_t index) const { return date_column == other_columns[index]; }
  // One for each name; none for an empty cell.
  const std::vector<std::optional<Value>>& values() const { return row_values; }
  // Throws an Error that names the file and this row.
  [[noreturn]] void fail(std::string_view problem) const { rows->fail(problem); }
  // "row 7 of FILE" for the nth below the header, from 1, with its empty cells. It reads the file again.
  std::string describe_row(std::uint64_t nth) const;

 private:
  enum class Seen { no_number, numbers, mixed };

  void read_cells();
  std::string time_with_date();
  void note_kind(std::size_t index);
  void warn_of_date_numbers() const;

  Aggregate* owner;
  std::string path;
  csv::Header header;
  std::vector<Symbol> other_names;
  std::vector<std::size_t> other_columns;
  std::vector<Seen> seen;  // For each name.
  std::optional<std::size_t> date_column;
  std::string first_date;
  csv::Cells cells;
  std::optional<csv::Rows> rows;
  bool in_cycle = false;
  CycleTime row_time;
  std::string row_date;
  std::string time_text;
  std::vector<std::optional<Value>> row_values;
};

}  // namespace aggsim::library
