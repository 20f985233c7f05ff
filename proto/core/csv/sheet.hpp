#pragma once

#include <aggsim/clock.hpp>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>

#include "proto/core/csv/header.hpp"
#include "proto/core/csv/key_index.hpp"

namespace aggsim::csv {

// A whole CSV table in memory, for `lookup` and `empirical`. Each function throws an Error that names the
// file.
class Sheet {
 public:
  static constexpr std::size_t most_bytes = 200'000'000;
  static constexpr std::size_t most_cells = 20'000'000;

  // A process reads each file once, and again only after it has changed.
  static std::shared_ptr<const Sheet> open(const std::string& path, Unit unit);
  Sheet(std::string file_path, Unit unit);

  std::size_t column_named(const Value& heading) const;
  // Null if it is empty.
  const Value* cell(std::size_t row, std::size_t column) const {
    const Value& value = cells[row * width + column];
    return value.is_text() || !std::isnan(value.number()) ? &value : nullptr;
  }
  // An index of the rows by their first `keys` cells, which must be unique. It is an error if the column
  // `wanted` is one of the keys, since the columns are then in the wrong order.
  const KeyIndex& index(std::size_t keys, std::optional<std::size_t> wanted) const;
  // A column's values without its empty cells: at least one, and all numbers or all texts.
  const std::vector<Value>& sample(std::size_t column) const;

  std::string describe_missing_row(std::span<const Value> keys) const;
  std::string describe_empty_cell(std::size_t row, std::size_t column) const;

 private:
  std::string describe_keys(std::span<const Value> keys) const;
  std::vector<Value> first_cells(std::size_t keys) const;

  std::string path;
  Header header;
  std::size_t width;
  KeyIndex columns;
  std::vector<Value> cells;                // Row by row, with NaN for an empty one.
  std::vector<std::uint32_t> row_numbers;  // As a spreadsheet counts.

  mutable std::mutex guard;
  mutable std::map<std::size_t, KeyIndex> indexes;
  mutable std::map<std::size_t, std::vector<Value>> samples;
};

}  // namespace aggsim::csv
