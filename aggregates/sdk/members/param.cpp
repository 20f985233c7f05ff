#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/param.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <filesystem>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {
namespace {

void require_one_value(const Setting& setting, Symbol label) {
  if (setting.kind != Setting::Kind::text) {
    throw Error(quote(label.str()) + " takes one value, not a list or a map");
  }
}

std::vector<std::string> texts_of(const std::vector<Symbol>& words) {
  std::vector<std::string> texts;
  texts.reserve(words.size());
  for (const Symbol word : words) texts.push_back(word.str());
  return texts;
}

}  // namespace

Parameter::Parameter(Aggregate* aggregate, Symbol name, const char* about, Fallback fallback)
    : owner(aggregate),
      member_label(owner->node().shared({.name = name, .about = about})),
      otherwise(fallback) {
  if (owner->node().aggregate) throw Error("the parameter " + quote(name.str()) + " must be a member");
  owner->node().parameters.push_back(this);
}

void Parameter::refuse(std::string_view why) const {
  owner->node().refuse(line, fmt::format("{} {}", quote(name().str()), why));
}

void Parameter::refuse(const Setting& part, std::string_view why) const {
  owner->node().refuse(part.line > 0 ? part.line : line, fmt::format("{} {}", quote(name().str()), why));
}

void Parameter::refuse_date(const Setting& setting) const {
  const std::string_view text = trim(setting.text);
  if (text.empty() || date_length(text) != text.size()) return;
  throw Error(
      fmt::format("{} takes a duration, like 90 min, and {} is a date; for the time until then, write "
                  "{} - now",
                  quote(name().str()), quote(text), text));
}

void Parameter::no_value() const {
  const std::string subject = "the parameter " + quote(name().str());
  if (!owner->node().aggregate)
    throw Error(subject + " is read in the constructor; read it from on_setup on");
  if (given() || otherwise.required) throw kernel::NoValue(subject + " has no value");
  throw Error(subject + " is needed here, but was not given");
}

void read_setting(const Aggregate&, const Setting& setting, Symbol label, std::string& value) {
  require_one_value(setting, label);
  value = setting.text;
}

void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Path& value) {
  require_one_value(setting, label);
  if (setting.text.empty()) throw Error(quote(label.str()) + " is empty; it needs a path");
  const std::filesystem::path folder = setting.folder.empty() ? owner.node().folder.str() : setting.folder;
  value.text = std::filesystem::absolute(folder / setting.text);
}

void read_setting(const Aggregate& owner, const Setting& setting, Symbol label, Period& value) {
  require_one_value(setting, label);
  try {
    value = parse_period(setting.formula(), owner.unit());
  } catch (const Error& error) {
    throw Error(fmt::format("in {}, {}", quote(label.str()), error.what()));
  }
}

void read_setting(const Aggregate&, const Setting& setting, Symbol label, Names& value) {
  if (setting.kind == Setting::Kind::text) return value.push_back(setting.text);
  for (const Setting& item : setting.items) {
    if (setting.kind == Setting::Kind::map || item.kind != Setting::Kind::text) {
      throw Error(quote(label.str()) + " takes a plain list, such as [a, b]");
    }
    value.push_back(item.text);
  }
}

void read_setting(const Aggregate&, const Setting& setting, Symbol, Setting& value) { value = setting; }

std::string Choice::kind() const { return fmt::format("{}", fmt::join(texts_of(choices), " | ")); }

void Choice::assign(const Setting& setting) {
  require_one_value(setting, name());
  const std::string wanted = lower(trim(setting.text));
  const auto found = std::ranges::find_if(choices, [&](Symbol one) { return lower(one.str()) == wanted; });
  if (found == choices.end()) {
    throw Error(quote(name().str()) + " cannot be " + quote(setting.text) +
                suggest(wanted, texts_of(choices)));
  }
  chosen = static_cast<std::size_t>(found - choices.begin());
}

}  // namespace aggsim
