#include "proto/core/csv/sheet.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <aggsim/error.hpp>
#include <array>
#include <unordered_set>

#include "proto/core/csv/cells.hpp"
#include "proto/core/csv/rows.hpp"

namespace aggsim::csv {
namespace {

std::string show_key(const Value& key) { return key.is_text() ? quote(key.text()) : key.show(); }

KeyIndex index_headings(const Header& header) {
  std::vector<Value> headings;
  for (std::size_t column = 0; column < header.width(); ++column) {
    const Value text(header.names[column]);
    const Value plain = plain_key(text);
    headings.push_back(plain.is_text() ? text : plain);
  }
  return {std::move(headings), 1};
}

}  // namespace

std::shared_ptr<const Sheet> Sheet::open(const std::string& path, Unit unit) {
  struct Known {
    std::array<std::int64_t, 6> stamp{};
    std::shared_ptr<const Sheet> sheet;
    std::string fault;
  };
  static std::mutex guard;
  static std::map<std::pair<std::string, Duration>, Known> files;
  struct stat file{};
  stat(path.c_str(), &file);  // If that fails, reading says why.
  if (std::cmp_greater(file.st_size, most_bytes))
    throw Error(
        fmt::format("{} is larger than {} MB, which is the limit here", path, most_bytes / 1'000'000));
  const std::array<std::int64_t, 6> stamp{static_cast<std::int64_t>(file.st_ino),
                                          file.st_size,
                                          file.st_mtim.tv_sec,
                                          file.st_mtim.tv_nsec,
                                          file.st_ctim.tv_sec,
                                          file.st_ctim.tv_nsec};
  const std::lock_guard lock(guard);
  const auto [entry, is_new] = files.try_emplace({path, unit.one()});
  Known& known = entry->second;
  if (is_new || known.stamp != stamp || (!known.sheet && known.fault.empty())) {
    known = {stamp};
    try {
      known.sheet = std::make_shared<const Sheet>(path, unit);
    } catch (const Error& error) {
      known.fault = error.what();
    }
  }
  if (!known.sheet) throw Error(known.fault);
  return known.sheet;
}

Sheet::Sheet(std::string file_path, Unit unit)
    : path(std::move(file_path)),
      header(find_widest_header(path)),
      width(header.width()),
      columns(index_headings(header)) {
  const Clock clock{unit};
  Cells reader(header.separator, clock);
  std::unordered_set<Value> texts;  // So that equal ones share their memory.
  Rows rows(path, header.separator);
  while (rows.next(header.row)) continue;
  while (rows.next()) {
    header.check_row(rows);
    if (cells.size() + width > most_cells)
      rows.fail(fmt::format("the table passes the limit of {} cells", most_cells));
    row_numbers.push_back(static_cast<std::uint32_t>(rows.number()));
    try {
      for (const std::string& text : std::span(rows.cells()).first(width)) {
        Value value = text.empty() ? Value(std::nan("")) : reader.value(text);
        cells.push_back(value.is_text() ? *texts.insert(std::move(value)).first : value);
      }
    } catch (const Error& error) {
      rows.fail(error.what());
    }
  }
  if (cells.empty()) throw Error(fmt::format("{} has no rows below its header, row {}", path, header.row));
}

std::size_t Sheet::column_named(const Value& heading) const {
  if (heading.is_text() && heading.text().empty()) {
    throw Error("a column of " + path +
                " is asked for by '', which previous() gives for the first entity; test for that with if(), "
                "or make previous() a key");
  }
  if (const std::optional<std::size_t> column = columns.find({&heading, 1})) return *column;
  std::vector<std::string> names = header.names;
  std::erase(names, "");
  throw Error(fmt::format("{} has no column {} in its header, row {}{}", path, show_key(heading), header.row,
                          suggest(heading.show(), names)));
}

// An empty key is the text '', which previous() gives for the first entity.
std::vector<Value> Sheet::first_cells(std::size_t keys) const {
  const Value empty("");
  std::vector<Value> first;
  first.reserve(keys * row_numbers.size());
  for (std::size_t row = 0; row < row_numbers.size(); ++row) {
    if (keys > 1 && cell(row, 0) == nullptr)
      throw Error(describe_empty_cell(row, 0) + "; write the key in every row, with no merged cells");
    for (std::size_t column = 0; column < keys; ++column)
      first.push_back(cell(row, column) != nullptr ? *cell(row, column) : empty);
  }
  return first;
}

const KeyIndex& Sheet::index(std::size_t keys, std::optional<std::size_t> wanted) const {
  if (keys > width)
    throw Error(fmt::format("there are {} keys, but {} has no more columns than {}", keys, path, width));
  if (wanted && *wanted < keys && keys < width) {
    throw Error(
        fmt::format("in {}, the column {} stands where key {} is sought; put the columns of the keys first, "
                    "in their order",
                    path, quote(header.names[*wanted]), *wanted + 1));
  }
  const std::lock_guard lock(guard);
  auto found = indexes.find(keys);
  if (found == indexes.end()) found = indexes.try_emplace(keys, first_cells(keys), keys).first;
  if (const auto& repeat = found->second.repeat()) {
    throw Error(fmt::format("in {}, rows {} and {} both have {}; remove one, or look up by more keys", path,
                            row_numbers[repeat->first], row_numbers[repeat->second],
                            describe_keys(found->second.keys_of(repeat->first))));
  }
  return found->second;
}

const std::vector<Value>& Sheet::sample(std::size_t column) const {
  const std::lock_guard lock(guard);
  if (const auto found = samples.find(column); found != samples.end()) return found->second;
  std::vector<Value> values;
  std::optional<std::size_t> text_row;
  bool has_number = false;
  for (std::size_t row = 0; row < row_numbers.size(); ++row) {
    const Value* value = cell(row, column);
    if (value == nullptr) continue;
    values.push_back(*value);
    has_number = has_number || !value->is_text();
    if (value->is_text() && !text_row) text_row = row;
  }
  const std::string heading = quote(header.names[column]);
  if (values.empty()) throw Error(fmt::format("{} has no values under {}", path, heading));
  if (has_number && text_row) {
    throw Error(
        fmt::format("in row {} of {}, {} is the text {}, though it is a number in others; empty the "
                    "cell, or delete the row",
                    row_numbers[*text_row], path, heading, show_key(*cell(*text_row, column))));
  }
  return samples[column] = std::move(values);
}

std::string Sheet::describe_keys(std::span<const Value> keys) const {
  std::vector<std::string> parts;
  parts.reserve(keys.size());
  for (std::size_t at = 0; at < keys.size(); ++at)
    parts.push_back((header.names[at].empty() ? "the key" : quote(header.names[at]) + " =") + " " +
                    show_key(keys[at]));
  return list_names(parts);
}

std::string Sheet::describe_missing_row(std::span<const Value> keys) const {
  return fmt::format("{} has no row with {}", path, describe_keys(keys));
}

std::string Sheet::describe_empty_cell(std::size_t row, std::size_t column) const {
  return fmt::format(
      "row {} of {} has no value {}", row_numbers[row], path,
      header.names[column].empty() ? "in its first column" : "under " + quote(header.names[column]));
}

}  // namespace aggsim::csv
