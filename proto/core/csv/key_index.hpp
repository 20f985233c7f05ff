#pragma once

#include <aggsim/value.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace aggsim::csv {

// Finds a row by its first cells, in constant time.
class KeyIndex {
 public:
  // `keys` has `count` values for each row, one row after another.
  KeyIndex(std::vector<Value> keys, std::size_t count);

  // The row whose keys equal these, or else the only one that differs just in letter case or in the spelling
  // of a number.
  std::optional<std::size_t> find(std::span<const Value> wanted) const;
  // Only the row whose keys equal these.
  std::optional<std::size_t> find_equal(std::span<const Value* const> wanted) const;
  // The first two rows with the same keys, if there are any.
  const std::optional<std::pair<std::size_t, std::size_t>>& repeat() const { return first_repeat; }
  std::span<const Value> keys_of(std::size_t row) const { return std::span(all).subspan(row * width, width); }

 private:
  static constexpr std::uint32_t no_row = UINT32_MAX;

  // The slot that has those keys, or the empty one where they belong.
  template <class Keys>
  std::size_t slot_for(const Keys& wanted) const;

  std::vector<Value> all;
  std::size_t width;
  std::vector<std::uint32_t> slots;  // Open addressing, at most half full.
  // The rows whose keys change by being made plain. `no_row` stands for more than one.
  std::unordered_map<std::string, std::uint32_t> by_plain_form;
  std::optional<std::pair<std::size_t, std::size_t>> first_repeat;
};

// A number for a text that is one and has no digits to lose; else the text in lower case.
Value plain_key(const Value& key);

}  // namespace aggsim::csv
