#include <utf8cpp/utf8.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>
#include <iterator>

namespace aggsim {

bool is_utf8(std::string_view bytes) { return utf8::is_valid(bytes.begin(), bytes.end()); }

std::string as_utf8(std::string_view bytes) {
  // The library throws at a sequence that the end cuts short, so one more character follows it.
  const std::string padded = std::string(bytes) + ' ';
  std::string result;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(result));
  result.pop_back();
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

std::string with_plain_spaces(std::string_view text) {
  static constexpr std::array<std::string_view, 3> spaces{"\u00a0", "\u2009", "\u202f"};
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto* space = std::ranges::find_if(spaces, [&](auto one) { return text.starts_with(one); });
    result += space == spaces.end() ? text.front() : ' ';
    text.remove_prefix(space == spaces.end() ? 1 : space->size());
  }
  return result;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

bool is_name(std::string_view text) {
  if (text.empty() || !is_utf8(text)) return false;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  static const wctype_t mark = wctype_l("combining", unicode);
  for (const auto* at = text.begin(); at != text.end();) {
    const wint_t c = utf8::unchecked::next(at);
    if (c != '_' && iswalnum_l(c, unicode) == 0 && iswctype_l(c, mark, unicode) == 0) return false;
  }
  return true;
}

}  // namespace aggsim
