#include "coordinator/model/parameters.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "coordinator/model/inclusion.hpp"
#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

// The length of the name that the text starts with.
std::size_t name_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size()) {
    std::size_t size = 1;
    while (length + size < text.size() && (text[length + size] & 0xC0) == 0x80) ++size;
    if (!is_name(text.substr(length, size))) break;
    length += size;
  }
  return length;
}

// The length of the `(…)` that the text starts with.
std::size_t bracket_length(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') quoted = !quoted;
    if (quoted) continue;
    if (text[at] == '(') ++depth;
    if (text[at] == ')' && --depth == 0) return at + 1;
  }
  throw Error(fmt::format("{} has no closing bracket", quote("$" + std::string(text))));
}

// Inside `$(…)`, `$n` means the same as `n`.
std::string without_dollars(std::string_view text) {
  std::string result;
  bool quoted = false;
  for (const char c : text) {
    if (c == '\'') quoted = !quoted;
    if (c != '$' || quoted) result += c;
  }
  return result;
}

std::optional<double> plain_number(std::string_view text) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return std::nullopt;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// Brackets make no difference round one word or number, and leaving them out lets `$hours h` be a duration.
std::string in_brackets(const std::string& formula) {
  return plain_number(formula) || is_name(formula) ? formula : "(" + formula + ")";
}

std::size_t height_of(const Setting& setting) {
  std::size_t height = 0;
  for (const Setting& item : setting.items) height = std::max(height, height_of(item) + 1);
  return height;
}

void count_added(std::size_t bytes, std::size_t& added) {
  const bool reported = added > limits::substituted_bytes;
  added += bytes;
  if (reported) throw AlreadyReported{};
  if (added > limits::substituted_bytes) {
    throw Error(
        fmt::format("the parameters put in here pass the limit of {} MiB; keep long data in a CSV table",
                    limits::substituted_bytes / limits::mebibyte));
  }
}

// Whether the text has the path of a table, or with `at_end` stops where one begins.
bool names_table(std::string_view text, bool at_end) {
  std::string tight(text);
  std::erase(tight, ' ');
  return std::ranges::any_of(std::array{"lookup('", "empirical('"}, [&](const char* call) {
    return at_end ? tight.ends_with(call) : tight.find(call) != std::string::npos;
  });
}

struct Nothing final : Scope {};

// A constant expression is its value; a word or a path is a text.
Value value_of(std::string_view name, const Setting& setting, Unit unit) {
  if (setting.kind != Setting::Kind::text) throw Error(quote(name) + " is a list or a map, not one value");
  if (const std::optional<double> number = plain_number(setting.text)) return *number;
  if (const std::string word = lower(setting.text); word == "true" || word == "false")
    return word == "true" ? 1 : 0;
  Expression expression;
  try {
    expression = Expression::parse(setting.formula(), unit);
  } catch (const Error&) {
    return setting.text;
  }
  if (expression.is_random() || expression.uses_now() || expression.uses_previous() ||
      !expression.self_names().empty()) {
    throw Error(fmt::format("{} is {}, which is not known before the run; write ${} outside $(...)",
                            quote(name), quote(setting.text), name));
  }
  return expression.names().empty() ? expression.evaluate(Nothing()) : Value(setting.text);
}

}  // namespace

std::size_t bytes_of(const Setting& setting) {
  std::size_t bytes = sizeof(Setting) + setting.key.size() + setting.text.size() + setting.bracketed.size() +
                      setting.folder.size();
  for (const Setting& item : setting.items) bytes += bytes_of(item);
  return bytes;
}

const Expression& Formulas::compiled(const std::string& text) {
  if (const auto found = known.find(text); found != known.end()) return found->second;
  const Expression expression = Expression::parse(without_dollars(text), unit);
  if (expression.is_random() || expression.uses_now()) {
    throw Error(
        "it is computed once, before the run, so it cannot use `now` or a distribution; remove the \"$\"");
  }
  return known.emplace(text, expression).first->second;
}

class Parameters::Names final : public Scope {
 public:
  Names(const Parameters& parameters, Counter counter) : parameters(parameters), counter(counter) {}

  Value lookup(Symbol name) const override {
    if (name.str() == counter.name) return counter.value;
    const Parameter& parameter = parameters.require(name.str(), counter);
    if (!parameter.value)
      parameter.value = value_of(name.str(), *parameter.setting, parameters.formulas.unit);
    return *parameter.value;
  }

 private:
  const Parameters& parameters;
  Counter counter;
};

Value Parameters::evaluated(Symbol name) const { return Names(*this, {}).lookup(name); }

void Parameters::define(const std::string& name, std::optional<Setting> value) {
  known[name] = {.setting = std::move(value)};
}

const Setting* Parameters::find(std::string_view name) const {
  const auto found = known.find(name);
  return found != known.end() && found->second.setting ? &*found->second.setting : nullptr;
}

const Parameters::Parameter& Parameters::require(std::string_view name, Counter counter) const {
  const auto found = known.find(name);
  if (found != known.end() && found->second.setting) return found->second;
  if (found != known.end() || doubtful) throw AlreadyReported{};
  if (name == "index") {
    throw Error(
        "\"index\" is known only in an aggregate that has a `count`; pass it on to a submodel as a "
        "parameter, and use `for` in a link");
  }
  constexpr std::size_t most_compared = 1000;
  std::vector<std::string> names;
  if (!counter.name.empty()) names.emplace_back(counter.name);
  for (auto at = known.begin(); at != known.end() && names.size() < most_compared; ++at)
    names.push_back(at->first);
  const std::string nearest = suggest(name, names);
  throw Error(fmt::format(
      "there is no parameter {}{}{}", quote(name), complete ? "" : " above this one",
      nearest.ends_with('?') ? nearest : "; add it under `parameters`, or write $$ for a dollar sign"));
}

Setting Parameters::named(std::string_view name, Counter counter) const {
  if (name == counter.name) return {"", std::to_string(counter.value)};
  return *require(name, counter).setting;
}

Setting Parameters::computed(std::string_view expression, Counter counter) const {
  try {
    const Value value = formulas.compiled(std::string(expression)).evaluate(Names(*this, counter));
    if (value.is_text()) {
      Setting result("", value.text());
      result.bracketed = "'" + value.text() + "'";
      return result;
    }
    if (!std::isfinite(value.number())) throw Error("the result is not a finite number");
    // Adding 0 turns -0 into 0.
    return {"", fmt::format("{}", value.number() + 0.0)};
  } catch (const Error& error) {
    throw Error(fmt::format("in {}: {}", quote(fmt::format("$({})", expression)), error.what()));
  }
}

Setting Parameters::substitute(std::string_view text, Counter counter, std::size_t& added) const {
  Setting result;
  bool quoted = false;
  const auto copy = [&](std::string_view part) {
    result.text += part;
    result.bracketed += part;
    if (std::ranges::count(part, '\'') % 2 == 1) quoted = !quoted;
  };
  std::string_view rest = text;
  for (std::size_t dollar = 0; (dollar = rest.find('$')) != std::string_view::npos;) {
    const bool leads = dollar == 0 && rest.size() == text.size();
    copy(rest.substr(0, dollar));
    rest.remove_prefix(dollar + 1);
    if (rest.starts_with('$')) {
      copy("$");
      rest.remove_prefix(1);
      continue;
    }
    const std::size_t length = rest.starts_with('(') ? bracket_length(rest) : name_length(rest);
    if (length == 0)
      throw Error(
          quote(text) +
          " has a \"$\" with no name after it; write $name or $(expression), or $$ for a dollar sign");
    const std::string_view reference = rest.substr(0, length);
    rest.remove_prefix(length);
    Setting value =
        reference[0] == '(' ? computed(reference.substr(1, length - 2), counter) : named(reference, counter);
    count_added(bytes_of(value), added);
    if (height_of(value) > limits::nesting)
      throw Error(
          fmt::format("${} is nested more than {} deep, which is the limit", reference, limits::nesting));
    if (leads && rest.empty()) return value;
    if (value.kind != Setting::Kind::text)
      throw Error(fmt::format("${} is a list or a map, so it cannot be part of {}; use it alone", reference,
                              quote(text)));
    const bool gives_path = (leads && rest.starts_with('/')) || (quoted && names_table(result.text, true)) ||
                            (!value.folder.empty() && names_table(value.text, false));
    if (gives_path) result.folder = value.folder;
    result.text += value.text;
    result.bracketed += quoted ? value.text : in_brackets(value.formula());
  }
  copy(rest);
  if (result.bracketed == result.text) result.bracketed = std::string();
  return result;
}

}  // namespace aggsim::coordinator
