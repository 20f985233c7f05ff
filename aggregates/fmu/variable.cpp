#include "aggregates/fmu/variable.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <array>
#include <cmath>
#include <utility>

namespace aggsim::fmu {
namespace {

constexpr std::uint64_t most_elements = 10'000'000;

bool fits(std::int64_t number, Storage storage) {
  switch (storage) {
    case Storage::int8:
      return std::in_range<std::int8_t>(number);
    case Storage::uint8:
      return std::in_range<std::uint8_t>(number);
    case Storage::int16:
      return std::in_range<std::int16_t>(number);
    case Storage::uint16:
      return std::in_range<std::uint16_t>(number);
    case Storage::int32:
      return std::in_range<std::int32_t>(number);
    case Storage::uint32:
      return std::in_range<std::uint32_t>(number);
    default:
      return storage != Storage::uint64 || number >= 0;
  }
}

}  // namespace

Kind Variable::kind() const {
  if (storage == Storage::float32 || storage == Storage::float64) return Kind::real;
  if (storage == Storage::boolean) return Kind::boolean;
  return storage == Storage::string ? Kind::text : Kind::integer;
}

std::size_t Variable::count() const {
  std::size_t product = 1;
  for (const Dimension& dimension : dimensions) product *= dimension.size;
  return product;
}

void Variable::check_size() const {
  std::uint64_t product = 1;
  for (const Dimension& dimension : dimensions) {
    product *= dimension.size;
    if (dimension.size > most_elements || product > most_elements) {
      throw Error(fmt::format("the array {} passes the limit of {} elements", quote(name), most_elements));
    }
  }
}

std::string Variable::show_type() const {
  static constexpr std::array words{"real", "integer", "boolean", "text"};
  std::string text = words.at(static_cast<std::size_t>(kind()));
  for (const Dimension& dimension : dimensions) {
    text += fmt::format("{}{}", &dimension == dimensions.data() ? '[' : ',', dimension.size);
  }
  return is_array() ? text + ']' : text;
}

Scalar Variable::from_number(double number) const {
  if (kind() == Kind::real) return number;
  if (kind() == Kind::boolean && !std::isnan(number)) return std::int64_t{number != 0};
  if (number != std::floor(number)) {
    throw Error(fmt::format("{} is of type {}, and {} is no whole number", quote(name), show_type(), number));
  }
  if (std::fabs(number) >= 0x1p63) throw Error(fmt::format("{} cannot hold {}", quote(name), number));
  return from_integer(static_cast<std::int64_t>(number));
}

Scalar Variable::from_integer(std::int64_t number) const {
  if (!fits(number, storage)) throw Error(fmt::format("{} cannot hold {}", quote(name), number));
  return number;
}

}  // namespace aggsim::fmu
