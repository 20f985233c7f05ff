#pragma once

#include <aggsim/param.hpp>
#include <memory>
#include <optional>

#include "aggregates/library/csv/cells.hpp"
#include "aggregates/library/csv/header.hpp"
#include "aggregates/library/csv/rows.hpp"

namespace aggsim::library::csv {

// A CSV table with a column `time` that never goes back, read a row at a time.
class TableFile {
 public:
  // From on_setup: reads the header. A bad one is reported as a mistake in the model, and gives null.
  static std::unique_ptr<TableFile> open(Aggregate* aggregate, const Param<Path>& file,
                                         const Param<Setting>& columns);
  TableFile(Aggregate* aggregate, std::string file_path, Header found);

  // The columns other than `time`.
  const std::vector<Symbol>& names() const { return other_names; }

  // Moves to the next row. At the end it gives false, and then the first again. Throws Error for a bad row.
  bool next();

  Time time() const { return row_time; }
  // One for each name; none for an empty cell.
  const std::vector<std::optional<Value>>& values() const { return row_values; }
  // Throws an Error that names the file and this row.
  [[noreturn]] void fail(std::string_view problem) const { rows->fail(problem); }
  // "row 7 of FILE" for the nth below the header, from 1, with its empty cells. It reads the file again.
  std::string describe_row(std::uint64_t nth) const;

 private:
  enum class Seen { no_number, numbers, mixed };

  void check_width() const;
  void read_cells();
  std::string time_with_date();
  void note_kind(std::size_t index);
  void warn_of_date_numbers() const;

  Aggregate* owner;
  std::string path;
  Header header;
  std::vector<Symbol> other_names;
  std::vector<std::size_t> other_columns;
  std::vector<Seen> seen;  // For each name.
  std::optional<std::size_t> date_column;
  std::string first_date;
  std::size_t width = 0;  // Up to the last column that has a name.
  Cells cells;
  std::optional<Rows> rows;
  Time row_time;
  std::string row_date;
  std::string time_text;
  std::vector<std::optional<Value>> row_values;
};

}  // namespace aggsim::library::csv
