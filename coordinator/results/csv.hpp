#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

namespace aggsim::coordinator {

// Excel needs it to read UTF-8, and some scripts trip over it. So a table has it only if it is not all ASCII.
inline constexpr std::string_view csv_byte_order_mark = "\xEF\xBB\xBF";

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// One cell. What a spreadsheet would take for a formula gets an apostrophe before it.
void append_csv_text(std::string& out, std::string_view text);

// A row of a CSV table, or its first cells.
class CsvRow {
 public:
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
