#include "proto/core/csv/header.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <functional>
#include <optional>
#include <set>
#include <tuple>

#include "proto/core/csv/rows.hpp"

namespace aggsim::csv {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t last_header_row = 100;
// If two give equally many columns, the first wins. So in a table of one column, "1,5" is a number.
constexpr std::string_view usual_separators = ";,\t|";

bool is_time(const std::string& name) { return lower(name) == "time"; }

// A heading that is spelt exactly goes before one in another letter case.
Texts::const_iterator find_heading(const Texts& headings, const std::string& wanted) {
  const auto exact = std::ranges::find(headings, wanted);
  return exact != headings.end() ? exact : std::ranges::find(headings, lower(wanted), lower);
}

Texts renamed(const Texts& headings, const std::vector<Setting>& renames) {
  Texts names = headings;
  for (const Setting& rename : renames) {
    const auto found = find_heading(headings, rename.key);
    if (found != headings.end()) names[static_cast<std::size_t>(found - headings.begin())] = rename.text;
  }
  return names;
}

Texts filled(Texts cells) {
  std::erase(cells, "");
  return cells;
}

// What the top of the file looks like with one separator.
struct HeaderScan {
  std::optional<Header> header;
  Texts headings;          // Of the header, or else of the first widest row.
  std::string fault;       // What stopped the reading.
  bool too_large = false;  // The fault is a size limit, which a wrong separator cannot cause.
  std::size_t widest_row = 0;

  auto merit() const { return std::tuple(header.has_value(), filled(headings).size(), headings.size()); }
};

HeaderScan scan_top(const std::string& path, char separator, const std::vector<Setting>& renames) {
  HeaderScan found;
  Rows rows(path, separator);
  try {
    while (rows.next(last_header_row + 1)) {
      const Texts& cells = rows.cells();
      Texts names = renamed(cells, renames);
      // A title may have the word "time" too, but it has no times below it.
      if (const auto time = std::ranges::find_if(names, is_time); time != names.end()) {
        const auto column = static_cast<std::size_t>(time - names.begin());
        found.header = Header{separator, rows.number(), std::move(names), column};
        found.headings = cells;
      } else if (found.header) {
        const std::size_t column = found.header->time_column;
        if (column < cells.size() && cells[column].find_first_of("0123456789") != std::string::npos) break;
      } else if (filled(cells).size() > filled(found.headings).size()) {
        found.headings = cells;
        found.widest_row = rows.number();
      }
    }
  } catch (const Error& error) {
    found.fault = error.what();
    found.too_large = dynamic_cast<const RowTooLarge*>(&error) != nullptr;
  }
  return found;
}

// The one that a first line like "sep=;" gives, or else the usual ones.
std::string separators_of(const std::string& path) {
  Rows rows(path, '\0');
  try {
    if (rows.next(1) && rows.cells()[0].size() == 5 && lower(rows.cells()[0]).starts_with("sep=")) {
      return rows.cells()[0].substr(4);
    }
  } catch (const Error&) {
    return std::string(usual_separators);  // The line has quoted cells, so it is not that one.
  }
  return std::string(usual_separators);
}

[[noreturn]] void no_header(const std::string& path, const HeaderScan& best) {
  if (best.headings.empty()) {
    throw Error(best.fault.empty() ? path + " is empty; it needs a header with a column \"time\""
                                   : best.fault);
  }
  Texts headings = filled(best.headings);
  if (!std::ranges::all_of(headings,
                           [](const auto& text) { return is_utf8(text) && text.find('\0') == text.npos; })) {
    throw Error(path + " is not UTF-8 text; save it as CSV UTF-8");
  }
  const auto timely = [](const std::string& text) { return lower(text).find("time") != std::string::npos; };
  const auto likely = std::ranges::find_if(headings, timely);
  const std::string example = quote(likely != headings.end() ? *likely : headings.front());
  std::ranges::transform(headings, headings.begin(), quote);
  throw Error(
      fmt::format("{} has no column \"time\" in its first {} rows, and row {} has {}; add a header, or "
                  "rename a column, as in columns: {{{}: time}}",
                  path, last_header_row, best.widest_row, list_names(headings), example));
}

[[noreturn]] void bad_header(const std::string& path, const Header& header, const std::string& problem) {
  throw Error(fmt::format("{}: in the header, row {}, {}", path, header.row, problem));
}

void check_names(const std::string& path, const Header& header) {
  std::set<std::string> taken;
  for (const std::string& name : filled(header.names)) {
    if (!is_utf8(name) || name.find('\0') != std::string::npos)
      bad_header(path, header, quote(name) + " is not UTF-8; save the table as CSV UTF-8");
    if (!taken.insert(is_time(name) ? "time" : name).second)
      bad_header(path, header, "two columns are named " + quote(name) + "; give each a name of its own");
  }
}

void check(const std::string& path, const HeaderScan& found, const std::vector<Setting>& renames) {
  const auto fail = [&](const std::string& problem) { bad_header(path, *found.header, problem); };
  check_names(path, *found.header);
  for (const Setting& rename : renames) {
    if (find_heading(found.headings, rename.key) != found.headings.end()) continue;
    const bool reversed = find_heading(found.headings, rename.text) != found.headings.end();
    fail("there is no column " + quote(rename.key) + " to rename" +
         (reversed ? "; in \"columns\" the heading comes first, and then its new name"
                   : suggest(rename.key, filled(found.headings))));
  }
}

bool starts_like_number(const std::string& cell) { return cell.find_first_of("0123456789+-.,") == 0; }

// A row that could be the header of a table with no column `time`.
struct Candidate {
  Header header;
  std::size_t full_rows = 0;  // With a cell for each of its columns.

  auto merit() const {
    const Texts& names = header.names;
    const auto is_digits = [](const std::string& text) {
      return !text.empty() && text.find_first_not_of("-0123456789") == std::string::npos;
    };
    const bool is_decimal =
        header.separator == ',' && names.size() == 2 && std::ranges::all_of(names, is_digits);
    return std::tuple(!names.empty(), !is_decimal, header.width() > 1, full_rows);
  }
};

// `fault` gets what stopped the reading, unless it has one.
Candidate widest_row(const std::string& path, char separator, std::string& fault) {
  std::vector<Header> top;
  Rows rows(path, separator);
  try {
    while (rows.next(last_header_row + 1)) {
      if (rows.number() > 1 || !lower(rows.cells()[0]).starts_with("sep="))
        top.push_back({separator, rows.number(), rows.cells()});
    }
  } catch (const Error& error) {
    if (fault.empty()) fault = error.what();
  }
  Candidate widest;
  for (auto row = top.begin(); row != top.end(); ++row) {
    const std::size_t width = row->width();
    const auto full = static_cast<std::size_t>(
        std::count_if(row, top.end(), [&](const Header& other) { return other.names.size() >= width; }));
    // A title may have separators in it, but it has no rows of its width below it.
    const bool is_title = full == 1 && top.end() - row > 2;
    if (!is_title && width > widest.header.width()) widest = {*row, full};
  }
  if (widest.header.width() != 1) return widest;
  // Above a single column, a title is as wide as the header.
  const auto number =
      std::ranges::find_if(top, [](const Header& row) { return starts_like_number(row.names[0]); });
  if (number != top.begin() && number != top.end()) widest.header = *std::prev(number);
  return widest;
}

}  // namespace

std::size_t Header::width() const {
  const auto last = std::find_if_not(names.rbegin(), names.rend(), std::mem_fn(&std::string::empty));
  return static_cast<std::size_t>(names.rend() - last);
}

void Header::check_row(const Rows& rows) const {
  const Texts& cells = rows.cells();
  const std::size_t named = width();
  if (cells.size() < named) {
    rows.fail(
        fmt::format("there are too few cells, {} where the header has {}; give each column a cell, even an "
                    "empty one, or delete the row",
                    cells.size(), named));
  }
  // A first column with no heading holds row numbers, as pandas and R write them, or a matrix's keys.
  for (std::size_t column = 1; column < cells.size(); ++column) {
    if (cells[column].empty() || (column < named && !names[column].empty())) continue;
    rows.fail(
        fmt::format("cell {}, {}, has no heading; give its column a name, or put quotes round a cell that "
                    "holds a separator or a decimal comma",
                    column + 1, quote(cells[column])));
  }
  for (const std::string& cell : cells) {
    if (!is_utf8(cell)) rows.fail(quote(cell) + " is not UTF-8; save the table as CSV UTF-8");
  }
}

Header find_widest_header(const std::string& path) {
  Candidate best;
  std::string fault;
  for (const char separator : separators_of(path)) {
    if (Candidate found = widest_row(path, separator, fault); found.merit() > best.merit())
      best = std::move(found);
  }
  if (best.header.names.empty()) throw Error(fault.empty() ? path + " is empty; it needs a header" : fault);
  check_names(path, best.header);
  return best.header;
}

Header find_header(const std::string& path, const std::vector<Setting>& renames) {
  std::optional<HeaderScan> best;
  std::string excess;
  for (const char separator : separators_of(path)) {
    HeaderScan found = scan_top(path, separator, renames);
    if (found.too_large && excess.empty()) excess = found.fault;
    if (!best || found.merit() > best->merit()) best = std::move(found);
  }
  if (!best->header && !excess.empty()) throw Error(excess);
  if (!best->header) no_header(path, *best);
  check(path, *best, renames);
  return *best->header;
}

}  // namespace aggsim::csv
