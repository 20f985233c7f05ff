#include "coordinator/results/standard_json.hpp"

#include <fmt/format.h>

#include <cmath>

#include "coordinator/results/json_writer.hpp"
#include "proto/core/fields.hpp"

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

// Calls `append` for each field of that number, with commas between.
template <class Append>
void append_each(std::string_view payload, unsigned number, std::string& out, const Append& append) {
  bool first = true;
  for (Reader reader(payload); !reader.done();) {
    if (const auto field = reader.number(); field != static_cast<std::uint64_t>(key(number, sized))) {
      reader.skip(field);
      continue;
    }
    if (!std::exchange(first, false)) out += ", ";
    append(reader.bytes());
  }
}

void append_entity(std::string_view payload, Unit unit, int depth, std::string& out) {
  if (depth > deepest_batch) malformed();
  std::uint64_t id = 0;
  Time created;
  bool is_batch = false;
  for (Reader reader(payload); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, fixed64)) {
      id = reader.fixed<std::uint64_t>();
    } else if (field == key(2, sized)) {
      created = parse_time(reader.bytes());
    } else {
      is_batch = is_batch || field == key(4, sized);
      reader.skip(field);
    }
  }
  const fmt::format_int digits(id);
  (out += R"({"id": )").append(digits.data(), digits.size()) += R"(, "created": )";
  append_json_number(out, unit.count(created));
  out += R"(, "attributes": {)";
  append_each(payload, 3, out, [&](std::string_view bytes) { append_attribute(bytes, out); });
  out += '}';
  if (is_batch) {
    out += R"(, "members": [)";
    append_each(payload, 4, out, [&](std::string_view bytes) { append_entity(bytes, unit, depth + 1, out); });
    out += ']';
  }
  out += '}';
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
