#pragma once

#include <aggsim/setting.hpp>
#include <string>
#include <vector>

namespace aggsim::library::csv {

// Where a table starts in its file, and what its columns are called.
struct Header {
  char separator = ',';
  std::size_t row = 0;
  std::vector<std::string> names;  // After renaming. Empty for a column that has none.
  std::size_t time_column = 0;
};

// Finds the row that has a column `time`, below any title. `renames` maps headings to new names.
// Throws Error, naming the file, if there is none or it cannot be used.
Header find_header(const std::string& path, const std::vector<Setting>& renames);

}  // namespace aggsim::library::csv
