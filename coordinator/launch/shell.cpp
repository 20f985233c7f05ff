#include "coordinator/launch/shell.hpp"

#include <algorithm>
#include <cctype>

namespace aggsim::coordinator {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + "'";
}

std::vector<std::string> split_shell_words(std::string_view line) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\'') {
      quoted = !quoted;
    } else if (!quoted && line[at] == ' ') {
      words.emplace_back();
    } else {
      at += !quoted && line[at] == '\\' && at + 1 < line.size() ? 1 : 0;
      words.back() += line[at];
    }
  }
  return words;
}

}  // namespace aggsim::coordinator
