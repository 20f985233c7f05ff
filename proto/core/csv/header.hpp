#pragma once

#include <aggsim/setting.hpp>
#include <string>
#include <vector>

namespace aggsim::csv {

class Rows;

// Where a table starts in its file, and what its columns are called.
struct Header {
  // Up to the last column that has a name.
  std::size_t width() const;
  // Throws Error if the row has too few cells, a cell under no heading, or one that is not UTF-8.
  void check_row(const Rows& rows) const;

  char separator = ',';
  std::size_t row = 0;
  std::vector<std::string> names;  // After renaming. Empty for a column that has none.
  std::size_t time_column = 0;
};

// Finds the row that has a column `time`, below any title. `renames` maps headings to new names.
// Throws Error, naming the file, if there is none or it cannot be used.
Header find_header(const std::string& path, const std::vector<Setting>& renames);

// For a table with no column `time`: finds the first of the widest rows. Throws as find_header does.
Header find_widest_header(const std::string& path);

}  // namespace aggsim::csv
