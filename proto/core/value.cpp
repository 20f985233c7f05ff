#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/value.hpp>
#include <bit>

namespace aggsim {

Value::Value(std::string text) : words(std::make_shared<const std::string>(std::move(text))) {
  if (!is_utf8(*words)) throw Error("the text " + quote(*words) + " is not UTF-8");
}

const std::string& Value::text() const {
  if (!is_text()) throw Error("a text is needed, not the number " + show());
  return *words;
}

std::string Value::show() const { return is_text() ? *words : fmt::format("{}", amount + 0.0); }

void Value::not_a_number() const { throw Error("a number is needed, not the text " + quote(*words)); }

}  // namespace aggsim

std::size_t std::hash<aggsim::Value>::operator()(const aggsim::Value& value) const {
  if (value.is_text()) return std::hash<std::string>()(value.text());
  // Whole numbers differ only in their high bits. Adding 0 turns -0 into 0.
  const auto bits = std::bit_cast<std::uint64_t>(value.number() + 0.0);
  return bits ^ (bits >> 32);
}
