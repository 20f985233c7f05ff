#include "aggregates/library/csv/header.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "aggregates/library/csv/rows.hpp"

namespace aggsim::library::csv {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t last_header_row = 100;
// Of two that give as many columns, the first wins. So in a table of one column, "1,5" is a number.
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
struct Survey {
  std::optional<Header> header;
  Texts headings;          // Of the header, or else of the first widest row.
  std::string fault;       // What stopped the reading.
  bool too_large = false;  // That was a limit, and no slip that a wrong separator can cause.
  std::size_t widest_row = 0;

  auto merit() const { return std::tuple(header.has_value(), filled(headings).size(), headings.size()); }
};

Survey survey(const std::string& path, char separator, const std::vector<Setting>& renames) {
  Survey found;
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

[[noreturn]] void no_header(const std::string& path, const Survey& best) {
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

void check(const std::string& path, const Survey& found, const std::vector<Setting>& renames) {
  const auto fail = [&](const std::string& problem) {
    throw Error(fmt::format("{}: in the header, row {}, {}", path, found.header->row, problem));
  };
  std::set<std::string> taken;
  for (const std::string& name : filled(found.header->names)) {
    if (!is_utf8(name)) fail(quote(name) + " is not UTF-8; save the table as CSV UTF-8");
    if (!taken.insert(is_time(name) ? "time" : name).second) {
      fail("two columns are named " + quote(name) + "; give each a name of its own");
    }
  }
  for (const Setting& rename : renames) {
    if (find_heading(found.headings, rename.key) != found.headings.end()) continue;
    const bool reversed = find_heading(found.headings, rename.text) != found.headings.end();
    fail("there is no column " + quote(rename.key) + " to rename" +
         (reversed ? "; in \"columns\" the heading comes first, and then its new name"
                   : suggest(rename.key, filled(found.headings))));
  }
}

}  // namespace

Header find_header(const std::string& path, const std::vector<Setting>& renames) {
  std::optional<Survey> best;
  std::string excess;
  for (const char separator : separators_of(path)) {
    Survey found = survey(path, separator, renames);
    if (found.too_large && excess.empty()) excess = found.fault;
    if (!best || found.merit() > best->merit()) best = std::move(found);
  }
  if (!best->header && !excess.empty()) throw Error(excess);
  if (!best->header) no_header(path, *best);
  check(path, *best, renames);
  return *best->header;
}

}  // namespace aggsim::library::csv
