#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "coordinator/model/inclusion.hpp"
#include "coordinator/model/parameters.hpp"

namespace aggsim::coordinator {

// Each reads a text as a constant, and throws Error if it is not of that kind.
std::int64_t parse_whole(const Setting& setting, Unit unit);
bool parse_truth(const Setting& setting);
std::string parse_word(const Setting& setting);  // Not empty, on one line, and no longer than a name.

// Turns nodes into values, with the parameters put in. Each result is absent after a mistake, which is
// reported once. Make one for each aggregate, link or section.
class Reader {
 public:
  Reader(Inclusion& inclusion, const Parameters& parameters, Counter counter = {})
      : inclusion(inclusion), parameters(parameters), counter(counter) {}

  // A text, list or map. `key` names it in messages.
  std::optional<Setting> setting(const YamlNode& node, std::string_view key);
  // The same, with its key and the key's line.
  std::optional<Setting> entry(YamlNode::Entry entry);

  // What `parse` makes of the one text that is the value of `key`.
  template <class Parse>
  auto value(const YamlNode& node, std::string_view key, Parse parse) {
    return inclusion.attempt(node, [&] {
      const Setting setting = one_text(node, key);
      try {
        return parse(setting);
      } catch (const Error& error) {
        throw Error("`" + std::string(key) + "`: " + error.what());
      }
    });
  }

  std::optional<Duration> duration(const YamlNode& node, std::string_view key);
  std::optional<Period> period(const YamlNode& node, std::string_view key);

  Unit unit() const { return parameters.formulas.unit; }
  // What a path in this setting is relative to.
  const std::string& folder_of(const Setting& setting) const {
    return setting.folder.empty() ? inclusion.file->folder : setting.folder;
  }

  Inclusion& inclusion;

 private:
  Setting substituted(const YamlNode& node, std::string_view key);
  Setting one_text(const YamlNode& node, std::string_view key);

  const Parameters& parameters;
  Counter counter;
  std::size_t added = 0;
};

// Values for a file's parameters, from the including file or the command line. One is absent after a mistake.
using Arguments = std::map<std::string, std::optional<Setting>, std::less<>>;

// The file's parameters: its arguments, and its defaults for the rest.
Parameters bind_parameters(Inclusion& inclusion, Formulas& formulas, Arguments arguments);

// `; did you mean…` among a file's parameters.
std::string suggest_parameter(std::string_view name, const Outline& outline);

}  // namespace aggsim::coordinator
