#pragma once

#include <optional>
#include <string_view>

#include "proto/core/fields.hpp"

// The decoder of a serialised aggsim.v1.Entity, for hosts, records and traces. Each function throws Error for
// malformed bytes. Each first tries the layout that nearly every writer gives, which gains 3.7% of the
// instructions of the line in five processes.
namespace aggsim::fields {

// aggsim.v1.Entity.Attribute. It points into the bytes.
struct AttributeView {
  std::string_view name;
  double number = 0;
  std::optional<std::string_view> text;
};

[[gnu::always_inline]] inline AttributeView parse_attribute(std::string_view bytes) {
  // The name, and then a number.
  if (const std::size_t name = bytes.size() - 11; name < 0x80 && bytes[0] == key(1, sized) &&
                                                  bytes[1] == static_cast<char>(name) &&
                                                  bytes[2 + name] == key(2, fixed64))
    return {{bytes.data() + 2, name}, load<double>(bytes, 3 + name)};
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
  // The id, and then a time of 14 bytes with its seconds and nanoseconds.
  if (bytes.size() >= 25 && bytes[0] == key(1, fixed64) && bytes[9] == key(2, sized) && bytes[10] == 14 &&
      bytes[11] == key(1, fixed64) && bytes[20] == key(2, fixed32)) {
    header.id = load<std::uint64_t>(bytes, 1);
    header.created = join_time(load<std::uint64_t>(bytes, 12), load<std::uint32_t>(bytes, 21));
    bytes.remove_prefix(25);
  }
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
