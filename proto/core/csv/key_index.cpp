#include "proto/core/csv/key_index.hpp"

#include <aggsim/text.hpp>
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace aggsim::csv {
namespace {

const Value* address_of(const Value& key) { return &key; }
const Value* address_of(const Value* key) { return key; }

// The keys in normalised form, or nothing if they are already so.
std::optional<std::vector<Value>> plain_keys(std::span<const Value> keys) {
  std::optional<std::vector<Value>> plain;
  for (std::size_t at = 0; at < keys.size(); ++at) {
    Value key = plain_key(keys[at]);
    if (key == keys[at]) continue;
    if (!plain) plain.emplace(keys.begin(), keys.end());
    (*plain)[at] = std::move(key);
  }
  return plain;
}

std::string plain_form(std::span<const Value> keys) {
  std::string text;
  for (const Value& key : keys) {
    const Value plain = plain_key(key);
    if (plain.is_text()) {
      text += 't' + plain.text() + '\0';
    } else {
      const double number = plain.number() + 0.0;
      text.append(1, 'n').append(reinterpret_cast<const char*>(&number), sizeof number);
    }
  }
  return text;
}

}  // namespace

Value plain_key(const Value& key) {
  if (!key.is_text()) return key;
  const std::string& text = key.text();
  double number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault == std::errc() && end == text.data() + text.size() && std::fabs(number) < 0x1p53) return number;
  return std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; }) ? Value(lower(text)) : key;
}

template <class Keys>
std::size_t KeyIndex::slot_for(const Keys& wanted) const {
  const auto is_same = [](const Value& own, const auto& key) { return own == *address_of(key); };
  std::uint64_t hash = 0;
  for (const auto& key : wanted)
    hash = (std::rotl(hash, 29) ^ std::hash<Value>()(*address_of(key))) * 0x9e3779b97f4a7c15;
  std::size_t slot = hash >> (std::countl_zero(slots.size()) + 1);
  while (slots[slot] != no_row && !std::ranges::equal(keys_of(slots[slot]), wanted, is_same))
    slot = (slot + 1) & (slots.size() - 1);
  return slot;
}

KeyIndex::KeyIndex(std::vector<Value> keys, std::size_t count)
    : all(std::move(keys)), width(count), slots(std::bit_ceil(2 * all.size() / width + 2), no_row) {
  for (std::uint32_t row = 0; row < all.size() / width; ++row) {
    std::uint32_t& slot = slots[slot_for(keys_of(row))];
    if (slot != no_row) {
      if (!first_repeat) first_repeat = {slot, row};
      continue;
    }
    slot = row;
    if (!plain_keys(keys_of(row))) continue;
    const auto [known, is_new] = by_plain_form.try_emplace(plain_form(keys_of(row)), row);
    if (!is_new) known->second = no_row;
  }
}

std::optional<std::size_t> KeyIndex::find_equal(std::span<const Value* const> wanted) const {
  const std::uint32_t row = slots[slot_for(wanted)];
  return row != no_row ? std::optional(row) : std::nullopt;
}

std::optional<std::size_t> KeyIndex::find(std::span<const Value> wanted) const {
  if (const std::uint32_t row = slots[slot_for(wanted)]; row != no_row) return row;
  const std::optional<std::vector<Value>> plain = plain_keys(wanted);
  const std::uint32_t as_plain = plain ? slots[slot_for(*plain)] : no_row;
  const auto other = by_plain_form.empty() ? by_plain_form.end() : by_plain_form.find(plain_form(wanted));
  if (other == by_plain_form.end()) return as_plain != no_row ? std::optional(as_plain) : std::nullopt;
  return as_plain == no_row && other->second != no_row ? std::optional(other->second) : std::nullopt;
}

}  // namespace aggsim::csv
