#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aggsim::expression {

// A word may start with this.
inline constexpr std::string_view self_prefix = "self.";

struct Token {
  enum class Kind { number, date, text, word, sign, end };

  bool is(std::string_view wanted) const { return spelling == wanted; }
  // Whether `next` follows with no space between.
  bool touches(const Token& next) const { return offset + spelling.size() == next.offset; }

  Kind kind = Kind::end;
  std::string_view spelling;  // As written, so a text keeps its quotes.
  std::size_t offset = 0;
  long double number = 0;
};

// The last token is of the kind `end`. Throws Error for a character that the language does not have.
std::vector<Token> tokenize(std::string_view source);

// What a token of the kind `text` stands for.
std::string text_of(const Token& token);

// Throws an Error that shows the source and the place in it. `problem` may end in "; what to do".
[[noreturn]] void fail_at(std::string_view source, std::size_t offset, std::string_view problem);

}  // namespace aggsim::expression
