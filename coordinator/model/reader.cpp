#include "coordinator/model/reader.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_set>

#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

void set_line(Setting& setting, int line) {
  setting.line = line;
  for (Setting& item : setting.items) set_line(item, line);
}

// The first key that the map has twice, once parameters are put into its keys.
const Setting* repeated_key(const Setting& map) {
  std::unordered_set<std::string_view> seen;
  const auto found =
      std::ranges::find_if(map.items, [&](const Setting& item) { return !seen.insert(item.key).second; });
  return found == map.items.end() ? nullptr : &*found;
}

}  // namespace

std::int64_t parse_whole(const Setting& setting, Unit unit) {
  constexpr std::int64_t most = 1'000'000'000'000'000;
  const std::string_view text = setting.formula();
  std::int64_t whole = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
  const double number =
      error == std::errc() && end == text.end() ? static_cast<double>(whole) : parse_number(text, unit);
  if (number != std::floor(number)) throw Error(quote(setting.text) + " is not a whole number");
  if (std::fabs(number) > static_cast<double>(most))
    throw Error(quote(setting.text) + " is far past any limit");
  return static_cast<std::int64_t>(number);
}

bool parse_truth(const Setting& setting) {
  const std::string word = lower(setting.text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw Error("write true or false, not " + quote(setting.text));
}

std::string parse_word(const Setting& setting) {
  const std::string_view word = trim(setting.text);
  if (word.empty()) throw Error("the text is empty; give one, or remove the key");
  if (word.size() > limits::name_bytes)
    throw Error(fmt::format("{} is longer than the limit of {} bytes", quote(word), limits::name_bytes));
  if (std::ranges::any_of(word, [](unsigned char c) { return c < ' '; }))
    throw Error(quote(word) + " must be one line of plain text");
  return std::string(word);
}

Setting Reader::substituted(const YamlNode& node, std::string_view key) {
  if (node.damaged) throw AlreadyReported{};
  if (node.kind == YamlNode::Kind::empty)
    throw Error(quote(key) + " has no value here; give one, or remove it");
  Setting result = parameters.substitute(node.text, counter, added);
  set_line(result, node.line);
  return result;
}

Setting Reader::one_text(const YamlNode& node, std::string_view key) {
  if (node.kind != YamlNode::Kind::list && node.kind != YamlNode::Kind::map) {
    Setting result = substituted(node, key);
    if (result.kind == Setting::Kind::text) return result;
  }
  throw Error(fmt::format("`{}` takes one value, not a list or a map", key));
}

std::optional<Setting> Reader::setting(const YamlNode& node, std::string_view key) {
  if (node.kind != YamlNode::Kind::list && node.kind != YamlNode::Kind::map) {
    return inclusion.attempt(node, [&] { return substituted(node, key); });
  }
  Setting result;
  result.kind = node.kind == YamlNode::Kind::list ? Setting::Kind::list : Setting::Kind::map;
  result.line = node.line;
  result.items.reserve(node.items.size() + node.entries.size());
  bool sound = !node.damaged;
  const auto keep = [&](std::optional<Setting> item) {
    if (item) result.items.push_back(std::move(*item));
    sound = sound && item;
  };
  for (const YamlNode* item : node.items) {
    std::optional<Setting> value = setting(*item, key);
    if (value) value->key.clear();
    keep(std::move(value));
  }
  for (const YamlNode::Entry one : node.entries) keep(entry(one));
  if (!sound) return std::nullopt;
  if (const Setting* twice = node.entries.empty() ? nullptr : repeated_key(result)) {
    inclusion.report(twice->line,
                     quote(twice->key) + " is given twice once the parameters are put in; change one");
    return std::nullopt;
  }
  return result;
}

std::optional<Setting> Reader::entry(YamlNode::Entry entry) {
  const YamlNode& key = *entry.key;
  std::optional<std::string> name = inclusion.attempt(key, [&] { return one_text(key, key.text).formula(); });
  std::optional<Setting> result = setting(*entry.value, key.text);
  if (!name || !result) return std::nullopt;
  result->key = std::move(*name);
  result->line = key.line;
  return result;
}

std::optional<Duration> Reader::duration(const YamlNode& node, std::string_view key) {
  return value(node, key, [&](const Setting& text) { return parse_duration(text.formula(), unit()); });
}

std::optional<Period> Reader::period(const YamlNode& node, std::string_view key) {
  return value(node, key, [&](const Setting& text) { return parse_period(text.formula(), unit()); });
}

Parameters bind_parameters(Inclusion& inclusion, Formulas& formulas, Arguments arguments) {
  Parameters parameters(formulas);
  parameters.doubtful = inclusion.outline.parameters_doubtful;
  Reader reader(inclusion, parameters);
  for (const auto& [key, fallback] : inclusion.outline.parameters) {
    std::optional<Setting> value;
    if (const auto given = arguments.find(key->text); given != arguments.end()) {
      value = std::move(given->second);
    } else if (fallback->kind == YamlNode::Kind::empty) {
      inclusion.report(
          key->line,
          fmt::format("parameter {} has no value; give it one here, or {}", quote(key->text),
                      inclusion.parent != nullptr ? "under `params` in the including file" : "with --set"));
    } else {
      value = reader.setting(*fallback, key->text);
    }
    if (value) {
      value->key = key->text;
      value->line = key->line;
    }
    parameters.define(key->text, std::move(value));
  }
  parameters.complete = true;
  return parameters;
}

std::string suggest_parameter(std::string_view name, const Outline& outline) {
  if (outline.parameters.empty()) return "; it has no `parameters` at all";
  std::vector<std::string> names;
  names.reserve(outline.parameters.size());
  for (const YamlNode::Entry& entry : outline.parameters) names.push_back(entry.key->text);
  return suggest(name, names);
}

}  // namespace aggsim::coordinator
