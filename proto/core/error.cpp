#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

namespace aggsim {
namespace {

constexpr std::size_t longest_shown = 200;

// The edit distance: insertions, deletions, substitutions and adjacent transpositions.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char c : as_utf8(text.substr(0, longest_shown))) {
    if (c == '\n') {
      result += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + (text.size() > longest_shown ? "...\"" : "\"");
}

std::string list_names(const std::vector<std::string>& names, std::size_t most) {
  std::string result;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    if (i > 0) result += i + 1 == names.size() ? " and " : ", ";
    result += names[i];
  }
  if (names.size() > most) result += fmt::format(" and {} more", names.size() - most);
  return result;
}

std::string suggest(std::string_view name, const std::vector<std::string>& valid) {
  if (valid.empty()) return "";
  const std::string wanted = lower(name.substr(0, longest_shown));
  const std::size_t allowed = std::max<std::size_t>(1, (wanted.size() + 1) / 3);
  const std::string* nearest = nullptr;
  std::size_t least = allowed + 1;
  for (const std::string& candidate : valid) {
    const std::string other = lower(std::string_view(candidate).substr(0, longest_shown));
    std::size_t distance = edit_distance(wanted, other);
    // "output" for "out", or "chan" for "channels".
    if (std::min(wanted.size(), other.size()) >= 2 &&
        (wanted.starts_with(other) || other.starts_with(wanted))) {
      distance = std::min(distance, allowed);
    }
    if (distance < least) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return "; did you mean " + quote(*nearest) + "?";
  return "; choose from " + list_names(valid, 20);
}

}  // namespace aggsim
