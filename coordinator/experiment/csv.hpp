#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace aggsim::coordinator {

// A row of a CSV table, or its first cells.
class CsvRow {
 public:
  // What a spreadsheet would take for a formula gets an apostrophe before it.
  CsvRow& text(std::string_view text);
  // The shortest digits that give it back; an empty cell for no data.
  CsvRow& number(std::optional<double> number);
  // A parameter's value: a number where it reads as one, else a text.
  CsvRow& value(std::string_view typed);

  std::string line() const { return cells.substr(0, cells.size() - 1) + '\n'; }

 private:
  std::string cells;  // Each with a comma after it.
};

}  // namespace aggsim::coordinator
