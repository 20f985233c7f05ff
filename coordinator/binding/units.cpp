#include "coordinator/binding/units.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <udunits2.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>

namespace aggsim::coordinator {
namespace {

using ParsedUnit = std::unique_ptr<ut_unit, decltype(&ut_free)>;

constexpr std::size_t longest_unit = 200;

std::mutex udunits_guard;  // The library has global state.

struct Spelling {
  explicit Spelling(std::string_view text)
      : name(trim(text.substr(0, text.find('=')))),
        meaning(trim(text.substr(text.find('=') + 1))),
        defined(text.find('=') != std::string_view::npos) {}

  std::string name;
  std::string meaning;  // The name again, if it is not defined.
  bool defined;
};

// Engineers' words that udunits lacks, or reads as something else: to it, "mph" is a milliphot.
std::string_view in_udunits_words(std::string_view word) {
  static const std::map<std::string_view, std::string_view> words{
      {"deg", "arc_degree"}, {"rev", "revolution"}, {"r", "revolution"}, {"degRk", "degR"}, {"Nm", "(N.m)"},
      {"kNm", "(kN.m)"},     {"Wh", "(W.h)"},       {"kWh", "(kW.h)"},   {"MWh", "(MW.h)"}, {"GWh", "(GW.h)"},
      {"Ah", "(A.h)"},       {"mAh", "(mA.h)"},     {"var", "VA"},       {"kvar", "kVA"},   {"Mvar", "MVA"},
      {"kph", "(km/h)"},     {"mph", "(mi/h)"},     {"pu", "(1)"}};
  const auto found = words.find(word);
  return found != words.end() ? found->second : word;
}

std::string respell(std::string_view text) {
  if (text == "-") return "1";
  const auto in_word = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
  std::string result;
  while (!text.empty()) {
    const auto length = std::max<std::size_t>(std::ranges::find_if_not(text, in_word) - text.begin(), 1);
    result += in_udunits_words(text.substr(0, length));
    text.remove_prefix(length);
  }
  return result;
}

// A bundled udunits, as in the wheel, has its database beside it. Any other knows where its own is.
ut_system* read_database() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&ut_read_xml), &library);
  const auto beside = std::filesystem::path(library.dli_fname).replace_filename("udunits2.xml");
  return ut_read_xml(std::filesystem::exists(beside) ? beside.c_str() : nullptr);
}

ParsedUnit parse_unit(const Spelling& spelling) {
  // Reading the database takes tens of milliseconds, so only a model that converts pays for it.
  static ut_system* const system = (ut_set_error_message_handler(ut_ignore), read_database());
  if (system == nullptr) throw Error("the database of units is missing; install libudunits2-data");
  const std::string text = respell(with_plain_spaces(spelling.meaning));
  // The scanner of udunits copies a line break to standard output.
  const bool plausible = !text.empty() && text.size() <= longest_unit && text.find('\n') == std::string::npos;
  ParsedUnit unit(plausible ? ut_parse(system, text.c_str(), UT_UTF8) : nullptr, &ut_free);
  if (unit) return unit;
  throw Error(
      fmt::format("the unit {} is unknown; in \"units\", spell it as in m/s, degC or kW.h, or define it "
                  "as in \"pallet = 25 kg\"",
                  quote(spelling.meaning)));
}

// Such as "1000 m2.kg.s-3", or "K @ 273.15".
std::string definition_of(const ut_unit& unit) {
  std::array<char, 256> text{};
  ut_format(&unit, text.data(), text.size() - 1, UT_ASCII | UT_DEFINITION);
  return text.data();
}

// The power of the radian in it. udunits takes the radian for 1, and so 1 Hz for 1 rad/s.
int angle_power(const ut_unit& unit) {
  const std::string definition = definition_of(unit);
  const std::size_t place = definition.find("rad");
  if (place == std::string_view::npos) return 0;
  int power = 1;
  std::from_chars(definition.data() + place + 3, definition.data() + definition.size(), power);
  return power;
}

// Takes away the rounding errors of a chain of definitions, so that 100 degC is exactly 212 degF.
double tidy(double number) {
  const std::string digits = fmt::format("{:.9g}", number);
  double rounded = number;
  std::from_chars(digits.data(), digits.data() + digits.size(), rounded);
  return std::fabs(rounded - number) <= 1e-14 * std::fabs(number) ? rounded : number;
}

// udunits would also turn a rate into its reciprocal, or a power into its logarithm.
std::optional<Conversion> straight_line(ut_unit& from, ut_unit& to) {
  const std::unique_ptr<cv_converter, decltype(&cv_free)> converter(ut_get_converter(&from, &to), &cv_free);
  if (!converter) return std::nullopt;
  const auto convert = [&](double value) { return cv_convert_double(converter.get(), value); };
  // At so large a power of two the offset is lost, and the scale comes back exactly.
  constexpr double large = 0x1p200;
  const Conversion line{tidy(convert(large) / large), tidy(convert(0))};
  const double tolerance = 1e-9 * (std::fabs(line.scale) + std::fabs(line.offset));
  if (std::isnormal(line.scale) && std::isfinite(line.offset) && std::fabs(line(3) - convert(3)) <= tolerance)
    return line;
  return std::nullopt;
}

std::string remedy_for(const Spelling& from, const Spelling& to) {
  const auto has = [&](std::string_view word) { return from.meaning == word || to.meaning == word; };
  if (has("C")) return "C is the coulomb, so for a temperature write degC in \"units\"";
  if (has("F")) return "F is the farad, so for a temperature write degF in \"units\"";
  return "link ports that measure the same thing";
}

Conversion find_conversion(const Spelling& from, const Spelling& to) {
  // A bare name means what the other end defines it to.
  if (from.meaning == to.meaning || (from.name == to.name && !(from.defined && to.defined))) return {};
  const ParsedUnit source = parse_unit(from);
  const ParsedUnit target = parse_unit(to);
  const std::optional<Conversion> line = straight_line(*source, *target);
  if (line && (angle_power(*source) == angle_power(*target) || (from.name == to.name && !line->changes())))
    return *line;
  throw Error(
      fmt::format("the unit {} cannot be converted to {}; {}", quote(from.name), quote(to.name),
                  line ? "only one has an angle in it, so say in \"units\" what the other counts, as in "
                         "rev/s, rev/min or rad/s"
                       : remedy_for(from, to)));
}

}  // namespace

Conversion convert_units(const std::string& from, const std::string& to) {
  if (trim(from).empty() || trim(to).empty() || from == to) return {};
  static std::map<std::pair<std::string, std::string>, Conversion> known;
  const std::lock_guard lock(udunits_guard);
  const auto found = known.find({from, to});
  if (found != known.end()) return found->second;
  return known[{from, to}] = find_conversion(Spelling(from), Spelling(to));
}

std::string unit_name(const std::string& unit) { return Spelling(unit).name; }

std::optional<BaseUnit> base_unit_of(const std::string& unit) try {
  static const std::set<std::string> symbols{"kg", "m", "s", "A", "K", "mol", "cd", "rad"};
  const std::lock_guard lock(udunits_guard);
  std::string product = "1";
  std::istringstream words(definition_of(*parse_unit(Spelling(unit))));
  for (std::string word; product == "1" && words >> word;) {
    if (std::isalpha(static_cast<unsigned char>(word.front())) != 0) product = word;
  }
  BaseUnit base{.conversion = find_conversion(Spelling(unit), Spelling(product))};
  std::istringstream factors(product == "1" ? "" : product);
  for (std::string factor; std::getline(factors, factor, '.');) {
    const std::string symbol = factor.substr(0, factor.find_first_of("-0123456789"));
    if (!symbols.contains(symbol)) return std::nullopt;
    int& power = base.powers[symbol] = 1;
    std::from_chars(factor.data() + symbol.size(), factor.data() + factor.size(), power);
  }
  return base;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace aggsim::coordinator
