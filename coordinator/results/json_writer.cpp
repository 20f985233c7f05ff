#include "coordinator/results/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace aggsim::coordinator {

void append_json_text(std::string& out, std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    ((out += '"') += text) += '"';
  } else {
    out += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

void append_json_number(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += "null";
    return;
  }
  // Left to itself, to_chars would write the count 100000 as 1e+05, which readers take for a real.
  std::array<char, 32> digits;
  const bool whole = number == std::trunc(number) && std::fabs(number) < 0x1p53;
  const auto written = whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(number))
                             : std::to_chars(digits.begin(), digits.end(), number);
  out.append(digits.data(), written.ptr);
}

void JsonWriter::separate() {
  if (std::exchange(after_key, false) || closers.empty()) return;
  if (!first) out += ',';
  if (closers.size() <= broken_depth) {
    (out += '\n').append(2 * closers.size(), ' ');
  } else if (!first) {
    out += ' ';
  }
  first = false;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out += ": ";
  after_key = true;
  return *this;
}

void JsonWriter::begin(char opening, char closing) {
  separate();
  out += opening;
  closers += closing;
  first = true;
}

void JsonWriter::end() {
  if (!first && closers.size() <= broken_depth) (out += '\n').append(2 * (closers.size() - 1), ' ');
  out += closers.back();
  closers.pop_back();
  first = false;
  if (closers.empty()) out += '\n';
}

void JsonWriter::raw(std::string_view json) {
  separate();
  out += json;
}

void JsonWriter::value(std::string_view text) {
  separate();
  append_json_text(out, text);
}

void JsonWriter::value(std::optional<double> number) {
  separate();
  append_json_number(out, number.value_or(NAN));
}

void JsonWriter::value(const Setting& setting) {
  if (setting.kind == Setting::Kind::text) {
    const auto parsed = nlohmann::json::parse(setting.text, nullptr, false);
    return parsed.is_number() || parsed.is_boolean() ? raw(parsed.dump())
                                                     : value(std::string_view(setting.text));
  }
  const bool is_map = setting.kind == Setting::Kind::map;
  is_map ? begin_object() : begin_list();
  for (const Setting& item : setting.items) (is_map ? key(item.key) : *this).value(item);
  end();
}

}  // namespace aggsim::coordinator
