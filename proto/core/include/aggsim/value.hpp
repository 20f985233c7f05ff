#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>

namespace aggsim {

// What an expression gives and an attribute holds: a number or a text.
class Value {
 public:
  Value() = default;
  Value(double number) : amount(number) {}
  Value(std::integral auto number) : amount(static_cast<double>(number)) {}
  // Throws Error unless the text is UTF-8, the only kind that a signal can carry.
  Value(std::string text);
  Value(const char* text) : Value(std::string(text)) {}

  bool is_text() const { return words != nullptr; }
  // Each throws Error if the value is of the other kind.
  double number() const {
    if (is_text()) not_a_number();
    return amount;
  }
  const std::string& text() const;
  // Does nothing to a text, and then gives false.
  bool replace_number(double number) {
    if (!is_text()) amount = number;
    return !is_text();
  }

  // The text itself, or the shortest digits that give the number back.
  std::string show() const;

  friend bool operator==(const Value& a, const Value& b) {
    return a.amount == b.amount &&
           (a.words == b.words || (a.is_text() && b.is_text() && *a.words == *b.words));
  }

 private:
  friend struct std::hash<Value>;

  [[noreturn]] void not_a_number() const;

  double amount = 0;  // Of a text, its hash.
  std::shared_ptr<const std::string> words;
};

}  // namespace aggsim

template <>
struct std::hash<aggsim::Value> {
  std::size_t operator()(const aggsim::Value& value) const {
    // Whole numbers differ only in their high bits. Adding 0 turns -0 into 0.
    const auto bits = std::bit_cast<std::uint64_t>(value.amount + 0.0);
    return bits ^ (bits >> 32);
  }
};
