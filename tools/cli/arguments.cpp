#include "tools/cli/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <charconv>
#include <cmath>

namespace aggsim::cli {
namespace {

namespace po = boost::program_options;

std::vector<po::option> parse(const std::vector<Option>& options, const std::vector<std::string>& typed) {
  po::options_description known;
  std::vector<std::string> names;
  for (const Option& option : options) {
    known.add_options()(option.name.c_str(), new po::untyped_value(option.value.empty()));
    names.push_back("--" + option.name);
  }
  try {
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(typed).options(known).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw UsageError("there is no option " + quote(name) + suggest(name, names));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

template <class Number>
std::optional<Number> read_number(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

void add_implied_values(const std::vector<Option>& options, std::vector<std::string>& typed) {
  for (const Option& option : options) {
    for (std::size_t at = 0; at < typed.size() && !option.implied.empty(); ++at) {
      if (typed[at] != "--" + option.name) continue;
      const bool has_value = at + 1 < typed.size() && read_number<double>(typed[at + 1]);
      if (!has_value) typed[at] += "=" + option.implied;
    }
  }
}

}  // namespace

Arguments::Arguments(const std::vector<Option>& options, std::vector<std::string> typed) {
  if (const auto dashes = std::ranges::find(typed, "--"); dashes != typed.end()) {
    after_dashes.assign(dashes + 1, typed.end());
    typed.erase(dashes, typed.end());
  }
  add_implied_values(options, typed);
  for (const po::option& given : parse(options, typed)) {
    const std::string value = given.value.empty() ? "" : given.value.front();
    if (given.string_key.empty()) {
      plain.push_back(value);
      continue;
    }
    const Option& option = *std::ranges::find(options, given.string_key, &Option::name);
    const bool took_next_option = given.original_tokens.size() > 1 && value.starts_with("--");
    if (!option.value.empty() && (value.empty() || took_next_option)) {
      throw UsageError(fmt::format("--{} needs a value: --{} {}", option.name, option.name, option.value));
    }
    if (has(option.name) && !option.repeats)
      throw UsageError(fmt::format("--{} is given twice", option.name));
    values[option.name].push_back(value);
  }
}

std::vector<std::string> Arguments::all(const std::string& option) const {
  return has(option) ? values.at(option) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& option) const {
  return has(option) ? std::optional(values.at(option).front()) : std::nullopt;
}

std::optional<std::uint64_t> Arguments::whole(const std::string& option, std::uint64_t least,
                                              std::uint64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::optional<std::uint64_t> number = read_number<std::uint64_t>(*text(option));
  if (number && *number >= least && *number <= most) return number;
  throw UsageError(fmt::format("--{} takes a whole number from {} to {}, not {}", option, least, most,
                               quote(*text(option))));
}

std::optional<double> Arguments::positive(const std::string& option) const {
  if (!has(option)) return std::nullopt;
  const std::optional<double> number = read_number<double>(*text(option));
  if (number && std::isfinite(*number) && *number > 0) return number;
  throw UsageError(
      fmt::format("--{} takes a number above 0, such as 2 or 0.5, not {}", option, quote(*text(option))));
}

const std::vector<std::string>& Arguments::words(std::size_t least, std::size_t most,
                                                 const std::string& what) const {
  if (plain.size() < least) throw UsageError(what + " is missing");
  if (plain.size() > most) {
    throw UsageError(quote(plain[most]) + " is one word too many; put quotes round a value that has a space");
  }
  return plain;
}

}  // namespace aggsim::cli
