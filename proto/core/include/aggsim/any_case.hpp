#pragma once

#include <algorithm>
#include <functional>
#include <string_view>

namespace aggsim {

// Whether the texts differ at most in the case of ASCII letters.
inline bool same_in_any_case(std::string_view a, std::string_view b) {
  const auto small = [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; };
  return std::ranges::equal(a, b, {}, small, small);
}

// The only item whose name is `wanted` in any letter case. Null if there is none, or more than one.
template <class Items, class NameOf = std::identity>
const std::ranges::range_value_t<Items>* only_in_any_case(const Items& items, std::string_view wanted,
                                                          NameOf name_of = {}) {
  const auto matches = [&](const auto& item) { return same_in_any_case(name_of(item), wanted); };
  return std::ranges::count_if(items, matches) == 1 ? &*std::ranges::find_if(items, matches) : nullptr;
}

}  // namespace aggsim
