#pragma once

#include <optional>
#include <string_view>

#include "proto/core/fields.hpp"

// The decoder of a serialised aggsim.v1.Entity, for hosts, records and traces. Each function throws Error for
// malformed bytes.
namespace aggsim::fields {

// aggsim.v1.Entity.Attribute. It points into the bytes.
struct AttributeView {
  std::string_view name;
  double number = 0;
  std::optional<std::string_view> text;
};

inline AttributeView parse_attribute(std::string_view bytes) {
  AttributeView attribute;
  for (Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, sized)) {
      attribute.name = reader.bytes();
    } else if (field == key(2, fixed64)) {
      attribute.number = reader.fixed<double>();
      attribute.text.reset();
    } else if (field == key(3, sized)) {
      attribute.text = reader.bytes();
    } else {
      reader.skip(field);
    }
  }
  return attribute;
}

struct EntityHeader {
  std::uint64_t id = 0;
  Time created;
};

// Calls `on_attribute` with the bytes of each attribute, for parse_attribute, and `on_member` with the bytes
// of each member of a batch, which is an entity again.
template <class OnAttribute, class OnMember>
EntityHeader parse_entity(std::string_view bytes, const OnAttribute& on_attribute,
                          const OnMember& on_member) {
  EntityHeader header;
  for (Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, fixed64)) {
      header.id = reader.fixed<std::uint64_t>();
    } else if (field == key(2, sized)) {
      header.created = parse_time(reader.bytes());
    } else if (field == key(3, sized)) {
      on_attribute(reader.bytes());
    } else if (field == key(4, sized)) {
      on_member(reader.bytes());
    } else {
      reader.skip(field);
    }
  }
  return header;
}

// A callback for parse_entity.
inline constexpr auto ignore_field = [](std::string_view) {};

}  // namespace aggsim::fields
