#include "proto/core/expression/tokens.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

namespace aggsim::expression {
namespace {

// What other languages and word processors write. The first that matches counts.
constexpr std::pair<std::string_view, std::string_view> habits[] = {
    {"&&", "write \"and\""},
    {"&", "write \"and\""},
    {"||", "write \"or\""},
    {"|", "write \"or\""},
    {"**", "write \"^\" for a power"},
    {"<>", "write \"!=\""},
    {"=<", "write \"<=\""},
    {"=>", "write \">=\""},
    {"===", "write \"==\""},
    {"==", ""},
    {"!=", ""},
    {"=", "write \"==\" to compare"},
    {"!", "write \"not\""},
    {"?", "write if(condition, a, b)"},
    {":", "write a duration like 8 h 30 min"},
    {";", "put commas between arguments, and a point before decimals"},
    {"[", "use round brackets"},
    {"{", "use round brackets"},
    {"\"", "put a text in single quotes, like 'gold'"},
    {"\u2018", "put a text in plain single quotes, like 'gold'"},
    {"\u201c", "put a text in plain single quotes, like 'gold'"},
    {"\u2212", "write a plain \"-\""},
    {"\u2013", "write a plain \"-\""},
    {"\u00d7", "write \"*\""},
    {"\u2264", "write \"<=\""},
    {"\u2265", "write \">=\""},
    {"\u2260", "write \"!=\""},
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0) == 0x80; }

std::string_view first_character(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && continues_character(text[length])) ++length;
  return text.substr(0, length);
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : source(text) {}

  std::vector<Token> all() {
    while ((at = source.find_first_not_of(" \t\r\n", at)) != std::string_view::npos) {
      const std::string_view rest = source.substr(at);
      if (const std::size_t length = date_length(rest); length > 0) {
        add(Token::Kind::date, length);
      } else if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
        number(rest);
      } else if (rest[0] == '\'') {
        text(rest);
      } else if (is_name(first_character(rest))) {
        word(rest);
      } else if (with_plain_spaces(first_character(rest)) == " ") {
        at += first_character(rest).size();
      } else {
        sign(rest);
      }
    }
    tokens.push_back({.offset = source.size()});
    return std::move(tokens);
  }

 private:
  void add(Token::Kind kind, std::size_t length, long double number = 0) {
    tokens.push_back({kind, source.substr(at, length), at, number});
    at += length;
  }

  void number(std::string_view rest) {
    double plain = 0;
    const auto [end, fault] = std::from_chars(rest.begin(), rest.end(), plain);
    if (fault != std::errc()) fail_at(source, at, "the number is too large or too small");
    long double exact = 0;
    std::from_chars(rest.begin(), end, exact);
    // Rounding twice must not give another double than the same digits give in a table.
    if (static_cast<double>(exact) != plain) exact = std::nextafter(exact, static_cast<long double>(plain));
    add(Token::Kind::number, static_cast<std::size_t>(end - rest.begin()), exact);
  }

  void text(std::string_view rest) {
    std::size_t close = rest.find('\'', 1);
    while (close != std::string_view::npos && rest.substr(close).starts_with("''")) {
      close = rest.find('\'', close + 2);
    }
    if (close == std::string_view::npos) fail_at(source, at, "the text is never closed; end it with '");
    add(Token::Kind::text, close + 1);
  }

  void word(std::string_view rest) {
    // The "h" of "1h30min" ends at the digit.
    const bool after_number =
        !tokens.empty() && tokens.back().kind == Token::Kind::number && tokens.back().touches({.offset = at});
    std::size_t length = rest.starts_with(self_prefix) ? self_prefix.size() : 0;
    while (length < rest.size() && !(after_number && is_digit(rest[length]))) {
      const std::string_view character = first_character(rest.substr(length));
      if (!is_name(character)) break;
      length += character.size();
    }
    add(Token::Kind::word, length);
  }

  void sign(std::string_view rest) {
    const auto* habit = std::ranges::find_if(habits, [&](auto one) { return rest.starts_with(one.first); });
    if (habit != std::end(habits) && !habit->second.empty()) {
      fail_at(source, at, fmt::format("unexpected {}; {}", quote(habit->first), habit->second));
    }
    for (const std::string_view known :
         {"==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "^", "(", ")", ","}) {
      if (rest.starts_with(known)) return add(Token::Kind::sign, known.size());
    }
    fail_at(source, at,
            fmt::format("unexpected {}; a text goes in single quotes, like 'gold', and a name has only "
                        "letters, digits and \"_\"",
                        quote(first_character(rest))));
  }

  std::string_view source;
  std::size_t at = 0;
  std::vector<Token> tokens;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) { return Scanner(source).all(); }

std::string text_of(const Token& token) {
  std::string text;
  for (std::size_t i = 1; i + 1 < token.spelling.size(); ++i) {
    text += token.spelling[i];
    if (token.spelling[i] == '\'') ++i;
  }
  return text;
}

void fail_at(std::string_view source, std::size_t offset, std::string_view problem) {
  const std::string_view before = source.substr(0, offset);
  const auto column = 1 + std::ranges::count_if(before, [](char c) { return !continues_character(c); });
  const std::string place = offset < source.size() ? fmt::format("character {}", column) : "the end";
  throw Error(fmt::format("at {} of {}: {}", place, quote(source), problem));
}

}  // namespace aggsim::expression
