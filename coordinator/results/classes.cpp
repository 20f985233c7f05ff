#include "coordinator/results/classes.hpp"

#include <aggsim/text.hpp>
#include <charconv>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

// Where the class of "cell[2].work.value[gold]" begins; the end if it has none.
std::size_t start_of_class(std::string_view name) {
  if (!name.ends_with(']')) return name.size();
  std::size_t open = name.find('[');
  while (open != name.npos && name.substr(name.find_first_not_of("0123456789", open + 1)).starts_with("]."))
    open = name.find('[', open + 1);
  return std::min(open, name.size());
}

struct ClassKey {
  std::size_t family;
  double number = INFINITY;
  std::string lowered;
  std::string_view label;

  bool operator<(const ClassKey& other) const {
    if (family != other.family) return family < other.family;
    if (number != other.number) return number < other.number;
    return lowered != other.lowered ? natural_less(lowered, other.lowered) : label < other.label;
  }
};

}  // namespace

std::vector<std::size_t> order_with_classes(const std::vector<std::string_view>& names) {
  std::unordered_map<std::string_view, std::size_t> families;
  std::vector<ClassKey> keys;
  for (const std::string_view name : names) {
    const std::size_t open = start_of_class(name);
    ClassKey& key = keys.emplace_back(ClassKey{keys.size()});
    if (open == name.size()) continue;
    key.family = families.try_emplace(name.substr(0, open), key.family).first->second;
    key.label = name.substr(open + 1, name.size() - open - 2);
    key.lowered = lower(key.label);
    double number = 0;
    const auto [end, error] = std::from_chars(key.label.begin(), key.label.end(), number);
    if (error == std::errc() && end == key.label.end() && std::isfinite(number)) key.number = number;
  }
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return order;
}

}  // namespace aggsim::coordinator
