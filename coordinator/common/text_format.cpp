#include "coordinator/common/text_format.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>
#include <cstring>

namespace aggsim::coordinator {

std::size_t width_of(std::string_view text) {
  // fmt pads by width, so the padding that it adds tells the width.
  const std::size_t ample = 2 * text.size();
  return ample + text.size() - fmt::formatted_size("{:{}}", text, ample);
}

std::string_view cut_to_width(std::string_view text, std::size_t width) {
  text = text.substr(0, 4 * width);
  while (!is_utf8(text) || width_of(text) > width) text.remove_suffix(1);
  return text;
}

std::string printable(std::string_view text) {
  std::string result = as_utf8(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return result;
}

std::string show_number(std::optional<double> number) {
  if (!number) return "-";
  const double size = std::fabs(*number);
  return size >= 1000 && size < 1e12 ? fmt::format("{:.0f}", *number) : fmt::format("{:.4g}", *number + 0.0);
}

std::string show_count(std::uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return fmt::format("{} {}{}", show_count(count), many.empty() ? one : many, many.empty() ? "s" : "");
}

std::string align(const std::vector<std::vector<std::string>>& rows, std::size_t left) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(printable(row[i])));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += fmt::format(fmt::runtime(i < left ? "{:<{}}  " : "{:>{}}  "), printable(row[i]), widths[i]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

bool natural_less(const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; }

}  // namespace aggsim::coordinator
