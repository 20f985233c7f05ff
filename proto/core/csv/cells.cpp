#include "proto/core/csv/cells.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/time_units.hpp>
#include <algorithm>
#include <charconv>

namespace aggsim::csv {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view minus_sign = "\u2212";
constexpr std::size_t longest_number = 100;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool all_digits(std::string_view text) { return std::ranges::all_of(text, is_digit); }

// Whether the text is digits in groups of three, like "12,345" with the mark ','.
bool in_thousands(std::string_view text, char mark) {
  const std::size_t first = text.find(mark);
  if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i >= first && (i - first) % 4 == 0 ? text[i] != mark : !is_digit(text[i])) return false;
  }
  return true;
}

bool is_exponent(std::string_view text) {
  text.remove_prefix(text.size() > 1 && (text[1] == '+' || text[1] == '-') ? 2 : 1);
  return !text.empty() && all_digits(text);
}

template <class Number>
std::optional<Number> convert(const std::optional<std::string>& plain) {
  Number number = 0;
  if (!plain || std::from_chars(plain->data(), plain->data() + plain->size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

[[noreturn]] void two_ways(std::string_view text, char sign) {
  throw Error(
      fmt::format("{} can be read two ways, as its {} may mark decimals or thousands; save the table "
                  "with no thousands separators, and with decimal points throughout",
                  quote(text), sign == ',' ? "comma" : "point"));
}

}  // namespace

// The number as from_chars reads it, if the text is one.
std::optional<std::string> Cells::plain_number(std::string_view text) {
  if (text.empty() || text.size() > longest_number) return std::nullopt;
  std::string_view whole = text;
  std::string plain;
  if (whole.starts_with(minus_sign) || whole[0] == '-' || whole[0] == '+') {
    if (whole[0] != '+') plain = "-";
    whole.remove_prefix(whole.starts_with(minus_sign) ? minus_sign.size() : 1);
  }
  const std::string_view exponent = whole.substr(std::min(whole.find_first_of("eE"), whole.size()));
  if (!exponent.empty() && !is_exponent(exponent)) return std::nullopt;
  whole.remove_suffix(exponent.size());

  // The last point or comma marks decimals, unless it is one of several.
  const std::size_t last = whole.find_last_of(".,");
  const bool has_decimals = last != npos && whole.find(whole[last]) == last;
  const char sign = has_decimals ? whole[last] : '\0';
  const bool doubtful = has_decimals && exponent.empty() && in_thousands(whole, sign);
  const std::string_view fraction = has_decimals ? whole.substr(last + 1) : "";
  if (has_decimals) whole = whole.substr(0, last);
  const auto grouped_by = [&](char mark) { return in_thousands(whole, mark); };
  if ((whole.empty() && fraction.empty()) || !all_digits(fraction)) return std::nullopt;
  if (!all_digits(whole) && std::ranges::none_of(std::string_view(",. '"), grouped_by)) return std::nullopt;
  // Unlike "1.234.567,5", "192.168.100.200" is a number only in a table that can have decimal commas.
  if (!has_decimals && grouped_by('.') && !semicolons && !comma.seen) return std::nullopt;

  if (has_decimals) note_decimal_mark(sign, doubtful, text);
  std::ranges::copy_if(whole, std::back_inserter(plain), is_digit);
  if (has_decimals) plain.append(".").append(fraction);
  return plain.append(exponent);
}

void Cells::note_decimal_mark(char sign, bool doubtful, std::string_view text) {
  Mark& own = sign == ',' ? comma : point;
  const Mark& other = sign == ',' ? point : comma;
  if (own.seen) return;
  if (!other.seen && !other.assumed.empty()) {
    two_ways(other.assumed, sign == ',' ? '.' : ',');
  }
  if (!doubtful) {
    own.seen = true;
  } else if (other.seen || (sign == ',' && !semicolons)) {
    two_ways(text, sign);
  } else if (own.assumed.empty()) {
    own.assumed = text;
  }
}

// Of "90 s" or "1 h 30 min". A cell is never an expression, or "2026-01-05" would be 2020.
std::optional<long double> Cells::nanoseconds(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  long double total = 0;
  do {
    const std::size_t word = std::min(text.find_first_not_of("0123456789., "), text.size());
    const std::size_t end = std::min(text.find_first_of("0123456789 ", word), text.size());
    const std::optional<Duration> length = unit_named(text.substr(word, end - word));
    if (!length) return std::nullopt;
    const auto amount = convert<long double>(plain_number(trim(text.substr(0, word))));
    if (!amount) return std::nullopt;
    total += *amount * static_cast<long double>(length->ns());
    text = trim(text.substr(end));
  } while (!text.empty());
  return negative ? -total : total;
}

Value Cells::value(std::string_view cell) {
  // A number this long is an identifier, and a double would lose digits of it.
  if (cell.size() > 15 && all_digits(cell)) return std::string(cell);
  if (const auto number = convert<double>(plain_number(cell))) return *number;
  if (cell.ends_with('%')) {
    const auto percent = convert<long double>(plain_number(trim(cell.substr(0, cell.size() - 1))));
    if (percent) return static_cast<double>(*percent / 100);
  }
  if (const auto ns = nanoseconds(cell)) {
    return static_cast<double>(*ns / static_cast<long double>(clock->unit.one().ns()));
  }
  if (cell.size() <= 5) {
    const std::string word = lower(cell);
    if (word == "true" || word == "false") return word == "true";
  }
  return std::string(cell);
}

Time Cells::time(std::string_view cell) {
  const std::optional<Duration> offset = time_from_start(cell);
  return offset ? Time(*offset) : time_of_date(cell, *clock);
}

CycleTime Cells::time_in_cycle(std::string_view cell) {
  const std::optional<Duration> offset = time_from_start(cell);
  return offset ? CycleTime{*offset} : aggsim::time_in_cycle(cell, *clock);
}

// Nothing if the cell is meant as a real time.
std::optional<Duration> Cells::time_from_start(std::string_view cell) {
  if (cell.empty()) throw Error("the time is empty; fill it in, or delete the row");
  const auto units = convert<long double>(plain_number(cell));
  if (const auto ns = units ? *units * static_cast<long double>(clock->unit.one().ns()) : nanoseconds(cell)) {
    if (*ns < 0) throw Error("the time " + quote(cell) + " is negative, and model time starts at 0");
    return Duration::nearest(*ns);
  }
  if (is_time_of_week(cell)) return std::nullopt;
  if (std::ranges::none_of(cell, is_digit)) {
    throw Error(quote(cell) + " is not a time; delete rows of units, notes or totals below the header");
  }
  const std::string word =
      lower(trim(cell.substr(std::min(cell.find_first_not_of("0123456789., "), cell.size()))));
  if (is_name(word) && std::ranges::none_of(word, is_digit) && word != "am" && word != "pm") {
    throw Error("the time " + quote(cell) + " has no known unit" +
                suggest_unit(trim(cell.substr(cell.size() - word.size()))));
  }
  return std::nullopt;
}

}  // namespace aggsim::csv
