#include "coordinator/results/csv.hpp"

#include <aggsim/text.hpp>
#include <charconv>
#include <cmath>

#include "coordinator/results/json_writer.hpp"

namespace aggsim::coordinator {

void append_csv_text(std::string& out, std::string_view text) {
  // Where the comma is the decimal mark, a spreadsheet splits at semicolons.
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r\n") == 0) out += '\'';
  for (const char c : as_utf8(text)) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

CsvRow& CsvRow::text(std::string_view text) {
  append_csv_text(cells, text);
  cells += ',';
  return *this;
}

CsvRow& CsvRow::number(std::optional<double> number) {
  if (number && std::isfinite(*number)) append_json_number(cells, *number);
  cells += ',';
  return *this;
}

CsvRow& CsvRow::value(std::string_view typed) {
  double number = 0;
  const auto [end, error] = std::from_chars(typed.begin(), typed.end(), number);
  if (error != std::errc() || end != typed.end() || !std::isfinite(number)) return text(typed);
  (cells += typed) += ',';
  return *this;
}

}  // namespace aggsim::coordinator
