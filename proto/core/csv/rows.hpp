#pragma once

#include <csv.h>

#include <aggsim/error.hpp>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim::csv {

// A row passes a limit of size.
struct RowTooLarge : Error {
  using Error::Error;
};

// The rows of a CSV file, one at a time, in memory that does not grow with the file.
class Rows {
 public:
  static constexpr std::size_t longest_row = 1 << 20;  // In bytes.
  static constexpr std::size_t most_cells = 16'384;

  // Throws Error for a file that cannot be read or is plainly not CSV.
  Rows(std::string file_path, char separator);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  // Moves to the next row that has something in it. False at the end of the file, or past `last_row`.
  // Throws Error for a row that is too long or has a stray quote.
  bool next(std::size_t last_row = SIZE_MAX);

  // Without their padding.
  const std::vector<std::string>& cells() const { return row_cells; }
  // As a spreadsheet counts, from 1.
  std::size_t number() const { return row; }
  // Where it starts in the file.
  std::size_t line_number() const { return line; }
  // The remark, prefixed with the file and "in row 7, ".
  std::string locate(std::string_view remark) const;
  // Throws an Error with the same prefix.
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  bool read_row();
  std::string_view read_line();
  void add_cell(std::string_view text);

  std::string path;
  std::ifstream file;
  std::string block;
  std::string_view unread;  // Of `block`.
  csv_parser parser{};
  std::vector<std::string> row_cells;
  std::size_t row = 0;
  std::size_t line = 0;  // Where the row starts. A quoted cell may hold line breaks.
  std::size_t lines_read = 0;
  bool after_return = false;
  bool row_ended = false;
};

}  // namespace aggsim::csv
