#pragma once

#include <algorithm>
#include <functional>
#include <string_view>
#include <vector>

namespace aggsim::coordinator {

// An order of statistics in which the classes of one, such as value[2] and value[10], stand together where
// the first of them stood: numbers by size, and then texts by the alphabet.
std::vector<std::size_t> order_with_classes(const std::vector<std::string_view>& names);

template <class Item, class NameOf>
void sort_classes(std::vector<Item>& items, NameOf name_of) {
  const auto name = [&](const Item& item) -> std::string_view { return std::invoke(name_of, item); };
  if (std::ranges::none_of(items, [&](const Item& item) { return name(item).ends_with(']'); })) return;
  std::vector<std::string_view> names(items.size());
  std::ranges::transform(items, names.begin(), name);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : order_with_classes(names)) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace aggsim::coordinator
