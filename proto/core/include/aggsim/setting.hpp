#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace aggsim {

// What a model file gives for one parameter, with every $name already replaced: a text, a list or a map.
struct Setting {
  enum class Kind { text, list, map };

  Setting() = default;
  // `{"service", "5 min"}`
  Setting(std::string name, std::string value) : key(std::move(name)), text(std::move(value)) {}
  // `Setting::map("routes", {{"left", "1"}, {"right", "3"}})`
  static Setting map(std::string name, std::vector<Setting> entries);
  // `Setting::list("times", {"0", "5 min"})`
  static Setting list(std::string name, const std::vector<std::string>& values);

  // The text as an expression reads it.
  const std::string& formula() const { return bracketed.empty() ? text : bracketed; }

  Kind kind = Kind::text;
  std::string key;             // Its name in the map that holds it; empty in a list.
  std::string text;            // With each $name as its plain text.
  std::string bracketed;       // With each $name in brackets; empty where that makes no difference.
  std::vector<Setting> items;  // Of a list or a map, in the order written.
  int line = 0;                // In the aggregate's file; 0 if unknown.
  std::string folder;          // What a path here is relative to; empty for the aggregate's own folder.
};

}  // namespace aggsim
