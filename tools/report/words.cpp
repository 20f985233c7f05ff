#include "tools/report/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/series.hpp"
#include "tools/report/html.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

std::string with_decimals(double number, int decimals) {
  const double size = std::fabs(number);
  if (size >= 1e15 || decimals > 7) return fmt::format("{:.3g}", number);
  const std::string digits =
      decimals > 0 ? fmt::format("{:.{}f}", size, decimals) : show_count(std::llround(size));
  return (number < 0 ? "−" : "") + digits;
}

// How many decimals show the given number of significant digits of a number other than 0.
int decimals_for(double number, int digits) {
  return digits - 1 - static_cast<int>(std::floor(std::log10(std::fabs(number))));
}

// Descriptions of the levels that the standard types and the SDK's resources keep.
std::string quantity_of(std::string_view word, Figures::Kind kind) {
  if (kind == Figures::Kind::count) return "number " + brief(word, 40);
  if (kind != Figures::Kind::level) return brief(word, 40);
  if (word == "length") return "number waiting";
  if (word == "busy" || word == "blocked" || word == "inside") return "number " + std::string(word);
  return word == "utilization" ? "utilisation" : brief(word, 40);
}

}  // namespace

std::string family_of_statistic(std::string_view statistic) {
  std::string family;
  for (std::size_t at = 0; at < statistic.size(); ++at) {
    family += statistic[at];
    if (statistic[at] != '[') continue;
    const std::size_t end = statistic.find_first_not_of("0123456789", at + 1);
    if (end == std::string_view::npos || statistic.substr(end, 2) != "].") continue;
    family += '*';
    at = end - 1;
  }
  return family;
}

std::string family_of(std::string_view aggregate) {
  std::string family = family_of_statistic(std::string(aggregate) + '.');
  family.pop_back();
  return family;
}

std::string_view word_of(std::string_view statistic) {
  const std::string_view word = last_word(statistic);
  return word.substr(0, word.find('['));
}

std::string rounded(std::optional<double> number) {
  if (!number || !std::isfinite(*number)) return "–";
  return with_decimals(*number, *number == std::round(*number) ? 0 : decimals_for(*number, 3));
}

std::string percent(double share) {
  const bool near_an_end = (share > 0.99 && share < 0.9995) || (share < 0.01 && share > 0.0005);
  return fmt::format("{:.{}f}%", 100 * share, near_an_end ? 1 : 0);
}

Scale::Scale(std::string_view statistic, Figures::Kind kind, bool of_durations, Unit clock_unit,
             std::string_view own_unit)
    : quantity(quantity_of(kind == Figures::Kind::level ? word_of(statistic) : last_word(statistic), kind)),
      unit(kind == Figures::Kind::count ? "" : brief(own_unit, 40)),
      is_share(kind == Figures::Kind::level && word_of(statistic) == "utilization" && own_unit.empty()) {
  if (of_durations && kind == Figures::Kind::tally) unit = clock_unit.name();
  if (is_share) unit = "%";
}

std::string Scale::axis() const { return unit.empty() ? quantity : fmt::format("{} ({})", quantity, unit); }

std::string Scale::suffix() const {
  if (unit.empty() || unit == "%") return unit;
  // A unit may be "15 min".
  return (std::isdigit(static_cast<unsigned char>(unit.front())) != 0 ? " × " : " ") + unit;
}

std::string Scale::show(std::optional<double> value) const {
  return value ? rounded(*value * factor()) + suffix() : rounded(value);
}

std::string Scale::show(const Estimate& estimate) const {
  const double reach = estimate.high ? (*estimate.high - *estimate.estimate) * factor() : 0;
  if (!std::isnormal(reach)) return show(estimate.estimate);
  const int decimals = decimals_for(reach, 2);
  return with_decimals(*estimate.estimate * factor(), decimals) + " ± " + with_decimals(reach, decimals) +
         suffix();
}

std::string phrase_for(std::string_view statistic, Figures::Kind kind, std::string_view figure) {
  const std::string_view word = last_word(statistic);
  if (figure == "mean" && kind == Figures::Kind::tally &&
      (word == "wait" || word == "stay" || word == "age")) {
    return fmt::format("the mean {} at {}", word, brief(statistic.substr(0, statistic.rfind('.'))));
  }
  if (kind == Figures::Kind::output) return "the output " + brief(statistic);
  return fmt::format("the {} of {}", figure == "last" ? "last value" : figure, brief(statistic));
}

std::string capitalised(std::string text) {
  if (!text.empty()) text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

void add_sentence(std::string& text, std::string_view sentence) {
  if (!text.empty() && !text.ends_with(' ') && !sentence.empty()) text += ' ';
  text += sentence;
}

std::string listed(const std::vector<std::string>& names) {
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace aggsim::report
