#pragma once

#include <aggsim/setting.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aggsim::coordinator {

// In quotes. Bytes that are not UTF-8 become U+FFFD.
void append_json_text(std::string& out, std::string_view text);
// The shortest digits that give it back, or null if it is not finite.
void append_json_number(std::string& out, double number);

// Writes JSON in the order given, with no tree between, since a result may hold a million statistics.
// Members down to `depth` stand on lines of their own.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& target, std::size_t depth = 2) : out(target), broken_depth(depth) {}

  // In an object, before each value.
  JsonWriter& key(std::string_view name);
  void begin_object() { begin('{', '}'); }
  void begin_list() { begin('[', ']'); }
  void end();

  void value(std::string_view text);
  void value(std::optional<double> number);
  void value(std::unsigned_integral auto number) { raw(std::to_string(number)); }
  // A number where it reads as one, else a text, a list or an object.
  void value(const Setting& setting);
  void raw(std::string_view json);

 private:
  void begin(char opening, char closing);
  void separate();

  std::string& out;
  std::size_t broken_depth;
  std::string closers;
  bool first = true;
  bool after_key = false;
};

}  // namespace aggsim::coordinator
