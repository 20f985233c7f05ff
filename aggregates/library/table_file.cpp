#include "aggregates/library/table_file.hpp"

#include <fmt/format.h>

#include <aggsim/serve.hpp>
#include <aggsim/text.hpp>
#include <cmath>
#include <iostream>

#include "aggregates/library/attributes.hpp"

namespace aggsim::library {
namespace {

// Nothing if it has a mistake, which is then reported.
std::optional<std::vector<Setting>> read_renames(const Param<Setting>& columns) {
  if (!columns.given()) return std::vector<Setting>();
  if (columns().kind != Setting::Kind::map) {
    columns.refuse("must map headings to new names, like {Arrived at: time}");
    return std::nullopt;
  }
  bool sound = true;
  for (const Setting& rename : columns().items) {
    const std::string fault = fault_of_name(rename.text);
    if (!fault.empty()) columns.refuse(rename, fault);
    sound = sound && fault.empty();
  }
  return sound ? std::optional(columns().items) : std::nullopt;
}

// Spreadsheets may save a date with its midnight, as "2026-01-05 00:00:00".
std::string day_of(const std::string& date) {
  const std::size_t colon = date.find(':');
  return colon == std::string::npos ? date : date.substr(0, date.find_last_of(" T", colon));
}

}  // namespace

std::unique_ptr<TableFile> TableFile::open(Aggregate* aggregate, const Parameter& file, const Path& place,
                                           const Param<Setting>& columns) {
  const auto renames = read_renames(columns);
  if (!renames) return nullptr;
  const std::string& path = place.text;
  reads_file(*aggregate, path);
  try {
    return std::make_unique<TableFile>(aggregate, path, csv::find_header(path, *renames));
  } catch (const Error& error) {
    file.refuse(error.what());
    return nullptr;
  }
}

TableFile::TableFile(Aggregate* aggregate, std::string file_path, csv::Header found)
    : owner(aggregate),
      path(std::move(file_path)),
      header(std::move(found)),
      cells(header.separator, aggregate->clock()) {
  for (std::size_t column = 0; column < header.names.size(); ++column) {
    if (header.names[column].empty()) continue;
    if (column == header.time_column) continue;
    other_names.emplace_back(header.names[column]);
    other_columns.push_back(column);
  }
  row_values.resize(other_names.size());
  seen.resize(other_names.size());
  read_as_cycle(false);
}

void TableFile::read_as_cycle(bool is_cycle) {
  in_cycle = is_cycle;
  date_column.reset();
  for (const std::size_t column : other_columns) {
    const std::string name = lower(header.names[column]);
    if (name == "date" || (in_cycle && !date_column && (name == "day" || name == "weekday")))
      date_column = column;
  }
}

bool TableFile::next() {
  const bool first = time_text.empty();
  if (!rows) {
    rows.emplace(path, header.separator);
    while (rows->next(header.row)) continue;
    row_time = {};
    row_date.clear();
  }
  if (!rows->next()) {
    if (first) owner->warn(path + " has no rows below its header");
    rows.reset();
    return false;
  }
  header.check_row(*rows);
  try {
    read_cells();
  } catch (const Error& error) {
    fail(error.what());
  }
  if (first) warn_of_date_numbers();
  return true;
}

std::string TableFile::describe_row(std::uint64_t nth) const {
  csv::Rows again(path, header.separator);
  while (again.next(header.row)) continue;
  for (; nth > 0; --nth) {
    if (!again.next()) return "";
  }
  std::vector<std::string> empty;
  for (std::size_t i = 0; i < other_columns.size(); ++i) {
    if (again.cells().at(other_columns[i]).empty()) empty.push_back(quote(other_names[i].str()));
  }
  return fmt::format("row {} of {}:{}{}", again.number(), path, again.line_number(),
                     empty.empty() ? "" : ", which has no value under " + list_names(empty));
}

// A date that has lost its format is saved as a plain number, which is a valid time too.
void TableFile::warn_of_date_numbers() const {
  constexpr double seconds_a_day = 86'400;
  constexpr double spreadsheet_day_of_1970 = 25'569;
  const std::optional<Origin>& origin = owner->clock().origin;
  if (!origin || !origin->has_date || time_text.find_first_not_of("0123456789.,") != std::string::npos)
    return;
  const double number = owner->unit().count(time());
  for (const double day : {number - spreadsheet_day_of_1970, number / seconds_a_day}) {
    if (number < spreadsheet_day_of_1970 ||
        std::fabs(day - origin->since_epoch.seconds() / seconds_a_day) > 366)
      continue;
    owner->warn(
        fmt::format("in {}, the first time, {}, is read as {} from the start, but looks like a date saved as "
                    "a number; if it is, save the column like 2026-01-05 08:00",
                    path, quote(time_text), owner->unit().show(time())));
  }
}

void TableFile::read_cells() {
  const std::vector<std::string>& row = rows->cells();
  const std::string text = time_with_date();
  const CycleTime time = in_cycle ? cells.time_in_cycle(text) : CycleTime{cells.time(text).since_start()};
  if (!in_cycle && time.offset < row_time.offset) {
    throw Error(fmt::format(
        "the time {} is out of order, as it is earlier than {} above it; sort the rows by "
        "time{}",
        quote(text), quote(time_text),
        text.find(':') <= 2 ? ", or add dates if they pass midnight; weekdays need \"repeat: 1 week\"" : ""));
  }
  row_time = time;
  time_text = text;
  for (std::size_t i = 0; i < other_columns.size(); ++i) {
    const std::string& cell = row[other_columns[i]];
    row_values[i] = cell.empty() ? std::nullopt : std::optional(cells.value(cell));
    note_kind(i);
  }
}

// A time of day lies on the day in the column `date`, if there is one. An empty date is the one above it.
std::string TableFile::time_with_date() {
  const std::string& time = rows->cells()[header.time_column];
  if (!date_column) return time;
  // "Mon" and "6" are no time of day, and must not pass for 6 units.
  const bool is_bare_hour = in_cycle && time.find_first_not_of("0123456789") == std::string::npos &&
                            is_time_of_week(rows->cells()[*date_column]);
  if (time.find(':') > 2 && !is_bare_hour) return time;
  if (const std::string& cell = rows->cells()[*date_column]; !cell.empty()) row_date = day_of(cell);
  if (first_date.empty()) first_date = row_date;
  const std::optional<Origin>& origin = owner->clock().origin;
  // A table of one day needs no date in the origin.
  if (row_date.empty() || (row_date == first_date && !(origin && origin->has_date))) return time;
  if (in_cycle && !is_time_of_week(row_date) && !is_date(row_date, owner->clock()))
    throw Error(fmt::format(
        "the day {} is neither one weekday nor a date; give each day rows of its own, as Mon, Tue and so on",
        quote(row_date)));
  return row_date + " " + time;
}

// Such a text is no fault until an expression needs a number. The note is not a warning, since a run that
// fails gathers none.
void TableFile::note_kind(std::size_t index) {
  const std::optional<Value>& value = row_values[index];
  if (!value || seen[index] == Seen::mixed) return;
  if (!value->is_text()) {
    seen[index] = Seen::numbers;
  } else if (seen[index] == Seen::numbers) {
    seen[index] = Seen::mixed;
    std::cerr << rows->locate(fmt::format("{} is the text {}, though it is a number in rows above\n",
                                          quote(other_names[index].str()), quote(value->text())));
  }
}

}  // namespace aggsim::library
