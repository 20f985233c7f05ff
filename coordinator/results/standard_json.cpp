#include "coordinator/results/standard_json.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "coordinator/results/json_writer.hpp"
#include "proto/core/entity_decoder.hpp"

namespace aggsim::coordinator {
namespace {

using namespace fields;

constexpr int deepest_batch = 100;

// As Protocol Buffers spells what JSON has no number for.
void append_double(double number, std::string& out) {
  if (std::isfinite(number)) return append_json_number(out, number);
  out += std::isnan(number) ? R"("NaN")" : (number > 0 ? R"("Infinity")" : R"("-Infinity")");
}

void append_attribute(std::string_view bytes, std::string& out) {
  const AttributeView attribute = parse_attribute(bytes);
  append_json_text(out, attribute.name);
  out += ": ";
  attribute.text ? append_json_text(out, *attribute.text) : append_double(attribute.number, out);
}

void append_entity(std::string_view payload, Unit unit, int depth, std::string& out) {
  if (depth > deepest_batch) malformed();
  std::vector<std::string_view> members;
  const auto [id, created] =
      parse_entity(payload, ignore_field, [&](std::string_view member) { members.push_back(member); });
  const fmt::format_int digits(id);
  (out += R"({"id": )").append(digits.data(), digits.size()) += R"(, "created": )";
  append_json_number(out, unit.count(created));
  out += R"(, "attributes": {)";
  bool first = true;
  const auto on_attribute = [&](std::string_view bytes) {
    if (!std::exchange(first, false)) out += ", ";
    append_attribute(bytes, out);
  };
  parse_entity(payload, on_attribute, ignore_field);
  out += '}';
  for (std::size_t i = 0; i < members.size(); ++i) {
    out += i == 0 ? R"(, "members": [)" : ", ";
    append_entity(members[i], unit, depth + 1, out);
  }
  out += members.empty() ? "}" : "]}";
}

}  // namespace

void append_entity_json(std::string_view payload, Unit unit, std::string& out) {
  append_entity(payload, unit, 0, out);
}

void append_real_json(std::string_view payload, std::string& out) {
  out += R"({"value": )";
  append_double(parse_real(payload), out);
  out += '}';
}

}  // namespace aggsim::coordinator
