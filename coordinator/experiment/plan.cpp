#include "coordinator/experiment/plan.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/shell.hpp"

namespace aggsim::coordinator {
namespace {

template <class Number>
std::optional<Number> read_number(std::string_view text) {
  text = trim(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// At the commas that stand outside brackets and quotes.
std::vector<std::string_view> split_values(std::string_view text) {
  std::vector<std::string_view> values;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size() && depth >= 0; ++at) {
    const char c = text[at];
    // The apostrophe of a name such as o'neil opens no quote.
    const bool may_open = at == 0 || std::string_view(" ,([{:=").find(text[at - 1]) != std::string_view::npos;
    if ((c == '\'' || c == '"') && may_open) {
      if (const std::size_t end = text.find(c, at + 1); end != std::string_view::npos) at = end;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && depth == 0) {
      values.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  if (depth != 0) throw Error("the brackets of " + quote(text) + " do not match");
  values.push_back(trim(text.substr(start)));
  return values;
}

[[noreturn]] void too_many_scenarios() {
  throw Error(fmt::format("the grid has more than {} scenarios, which is the limit; sweep fewer values",
                          show_count(limits::scenarios)));
}

// False unless the value is a range of whole numbers, such as 1..4.
bool add_range(std::string_view value, std::vector<std::string>& values) {
  const std::size_t dots = value.find("..");
  if (dots == std::string_view::npos) return false;
  const auto first = read_number<std::int64_t>(value.substr(0, dots));
  const auto last = read_number<std::int64_t>(value.substr(dots + 2));
  if (!first || !last) return false;
  if (*first > *last) throw Error("the range " + quote(value) + " is empty; put the lower end first");
  for (std::int64_t number = *first;; ++number) {
    if (values.size() == limits::scenarios) too_many_scenarios();
    values.push_back(std::to_string(number));
    if (number == *last) return true;
  }
}

std::vector<std::string> read_values(std::string_view text) {
  if (text.empty()) throw Error("the list of values is empty; write them as NAME=A,B,C");
  std::vector<std::string> values;
  for (const std::string_view value : split_values(text)) {
    if (value.empty()) throw Error("a value in " + quote(text) + " is empty; remove the extra comma");
    if (!add_range(value, values)) values.emplace_back(value);
  }
  std::set<std::string_view> seen;
  for (const std::string& value : values) {
    if (!seen.insert(value).second) throw Error("the value " + quote(value) + " is there twice");
  }
  return values;
}

}  // namespace

Sweep parse_sweep(std::string_view typed) {
  const std::size_t equals = typed.find('=');
  Sweep sweep{std::string(trim(typed.substr(0, equals)))};
  if (equals == std::string_view::npos || sweep.parameter.empty())
    throw Error("--sweep takes NAME=A,B,C, not " + quote(typed));
  try {
    sweep.values = read_values(trim(typed.substr(equals + 1)));
  } catch (const Error& error) {
    throw Error(fmt::format("--sweep {}: {}", printable(sweep.parameter), error.what()));
  }
  return sweep;
}

Precision parse_precision(std::string_view typed) {
  const std::size_t equals = typed.rfind('=');
  Precision precision{.statistic = std::string(trim(typed.substr(0, equals))), .typed = std::string(typed)};
  std::string_view width = equals == std::string_view::npos ? "" : trim(typed.substr(equals + 1));
  precision.relative = width.ends_with('%');
  if (precision.relative) width.remove_suffix(1);
  const double number = read_number<double>(width).value_or(0);
  if (precision.statistic.empty() || !std::isfinite(number) || number <= 0) {
    throw Error(
        "--precision takes a statistic and a width above 0, such as barber.wait=5% or barber.wait=0.5, not " +
        quote(typed));
  }
  precision.half_width = precision.relative ? number / 100 : number;
  return precision;
}

void check_grid(const Plan& plan) {
  std::set<std::string> swept;
  std::size_t points = std::max<std::size_t>(plan.design.rows.size(), 1);
  const auto check_not_designed = [&](const std::string& name, const char* option) {
    if (std::ranges::count(plan.design.parameters, name) > 0)
      throw Error(
          fmt::format("{} has both {} and a column in --scenarios; remove one of them", quote(name), option));
  };
  for (const Sweep& sweep : plan.sweeps) {
    check_not_designed(sweep.parameter, "--sweep");
    if (!swept.insert(sweep.parameter).second)
      throw Error(quote(sweep.parameter) + " is swept twice; give all its values in one --sweep");
    points *= sweep.values.size();
    if (points > limits::scenarios) too_many_scenarios();
  }
  for (const auto& [name, value] : plan.overrides.parameters) {
    check_not_designed(name, "--set");
    if (swept.contains(name)) throw Error(quote(name) + " has both --set and --sweep; remove one of them");
  }
}

std::vector<std::vector<std::string>> grid_points(const std::vector<Sweep>& sweeps) {
  std::vector<std::vector<std::string>> points(1);
  for (const Sweep& sweep : sweeps) {
    std::vector<std::vector<std::string>> longer;
    for (const std::vector<std::string>& point : points) {
      for (const std::string& value : sweep.values) longer.emplace_back(point).push_back(value);
    }
    points = std::move(longer);
  }
  return points;
}

std::vector<Sweep> varied_parameters(const Plan& plan) {
  std::vector<Sweep> all;
  for (std::size_t column = 0; column < plan.design.parameters.size(); ++column) {
    Sweep& sweep = all.emplace_back(Sweep{plan.design.parameters[column]});
    std::set<std::string_view> seen;
    for (const std::vector<std::string>& row : plan.design.rows) {
      if (seen.insert(row[column]).second) sweep.values.push_back(row[column]);
    }
  }
  all.insert(all.end(), plan.sweeps.begin(), plan.sweeps.end());
  return all;
}

std::string replication_command(const Plan& plan, const ScenarioResult& scenario, std::uint64_t replication) {
  std::string command = plan.single_command;
  const std::size_t designed = plan.design.parameters.size();
  for (std::size_t i = 0; i < scenario.swept.size(); ++i) {
    const std::string& name = i < designed ? plan.design.parameters[i] : plan.sweeps[i - designed].parameter;
    command += " --set " + shell_word(name + "=" + scenario.swept[i]);
  }
  return fmt::format("{} --replication {}", command, replication + 1);
}

std::string traced_replication_command(const Plan& plan, const ScenarioResult& scenario,
                                       std::uint64_t replication) {
  return fmt::format("{} --trace replication-{}.jsonl", replication_command(plan, scenario, replication),
                     replication + 1);
}

}  // namespace aggsim::coordinator
