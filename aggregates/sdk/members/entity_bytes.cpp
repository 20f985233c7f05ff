// The serialised form of an entity: aggsim.v1.Entity, byte for byte as the generated class writes it.
#include <aggsim/message.hpp>
#include <aggsim/text.hpp>
#include <array>

#include "proto/core/entity_decoder.hpp"

namespace aggsim {
namespace {

using namespace fields;

std::size_t field_size(std::size_t content) { return 1 + varint_size(content) + content; }

std::size_t size_of(SplitTime time) { return (time.seconds != 0 ? 9 : 0) + (time.nanos != 0 ? 5 : 0); }

inline std::size_t size_of(const Entity::Attribute& attribute) {
  const std::size_t name = attribute.name.str().size();
  return (name > 0 ? field_size(name) : 0) +
         (attribute.value.is_text() ? field_size(attribute.value.text().size()) : 9);
}

std::size_t size_of(const Entity& entity) {
  std::size_t size = (entity.id() != 0 ? 9 : 0) + 2 + size_of(SplitTime(entity.created().ns()));
  for (const Entity::Attribute& attribute : entity.attributes()) size += field_size(size_of(attribute));
  for (const Entity& member : entity.members()) size += field_size(size_of(member));
  return size;
}

[[gnu::always_inline]] inline char* put_text(char* at, unsigned number, const std::string& text) {
  const std::size_t size = text.size();
  return std::copy_n(text.data(), size, put_size(at, number, size));
}

// All but the members. Inlined, it gains 2% of the instructions of the line in five processes.
[[gnu::always_inline]] inline char* put_own(char* at, const Entity& entity) {
  const std::uint64_t id = entity.id();
  const SplitTime created(entity.created().ns());
  const std::span<const Entity::Attribute> attributes = entity.attributes();
  if (id != 0) at = put_fixed(at, 1, id);
  at = put_size(at, 2, size_of(created));
  if (created.seconds != 0) at = put_fixed(at, 1, created.seconds);
  if (created.nanos != 0) at = put_fixed(at, 2, created.nanos);
  for (const Entity::Attribute& attribute : attributes) {
    at = put_size(at, 3, size_of(attribute));
    if (!attribute.name.str().empty()) at = put_text(at, 1, attribute.name.str());
    const Value& value = attribute.value;
    at = value.is_text() ? put_text(at, 3, value.text()) : put_fixed(at, 2, value.number());
  }
  return at;
}

[[gnu::noinline]] char* put(char* at, const Entity& entity) {
  at = put_own(at, entity);
  for (const Entity& member : entity.members()) at = put(put_size(at, 4, size_of(member)), member);
  return at;
}

// Most entities are small, and are written with no first pass to learn their exact size. That gains 2.9% of
// the instructions of the line in five processes.
void append(const Entity& entity, std::string& bytes) {
  constexpr std::size_t most_beside_texts = 32;
  std::array<char, 512> small;
  std::size_t bound = most_beside_texts;
  for (const Entity::Attribute& attribute : entity.attributes()) {
    bound += most_beside_texts + attribute.name.str().size() +
             (attribute.value.is_text() ? attribute.value.text().size() : 0);
  }
  if (bound <= small.size() && entity.members().empty()) {
    bytes.append(small.data(), static_cast<std::size_t>(put_own(small.data(), entity) - small.data()));
    return;
  }
  const std::size_t start = bytes.size();
  bytes.resize(start + size_of(entity));
  put(bytes.data() + start, entity);
}

// Entities on one link mostly have the same attributes, so a small cache avoids interning each name. It gains
// 11% of the instructions of the line in five processes.
Symbol symbol_for(std::string_view name) {
  thread_local std::array<Symbol, 64> recent;
  const auto hash = name.empty() ? 0
                                 : name.size() + 5 * std::size_t{static_cast<unsigned char>(name.front())} +
                                       11 * std::size_t{static_cast<unsigned char>(name.back())};
  Symbol& known = recent[hash % recent.size()];
  if (known.str() != name) {
    if (!is_utf8(name)) malformed();
    known = name;
  }
  return known;
}

void read_attribute(std::string_view bytes, Entity& entity) {
  const AttributeView attribute = parse_attribute(bytes);
  const Symbol name = symbol_for(attribute.name);
  attribute.text ? entity.set(name, std::string(*attribute.text)) : entity.set_number(name, attribute.number);
}

}  // namespace

Entity Carrier<Entity>::parse(std::string_view bytes, int depth) {
  if (depth > Entity::max_depth) malformed();
  Entity entity(0, Time());
  std::vector<Entity> members;
  const EntityHeader header = parse_entity(
      bytes, [&](std::string_view attribute) { read_attribute(attribute, entity); },
      [&](std::string_view member) { members.push_back(parse(member, depth + 1)); });
  entity.body->id = header.id;
  entity.body->created = header.created;
  if (!members.empty()) entity.set_members(std::move(members));
  return entity;
}

const MessageType& Carrier<Entity>::type() {
  // Calls `use` with a payload's entity, without taking ownership.
  static constexpr auto with = [](Payload payload, const auto& use) {
    struct Borrowed {
      Entity entity;
      ~Borrowed() { entity.body = nullptr; }
    };
    return use(Borrowed{unwrap(payload)}.entity);
  };
  static const MessageType result{
      "aggsim.v1.Entity",
      "",
      [](Payload payload, std::string& bytes) {
        with(payload, [&](const Entity& entity) { append(entity, bytes); });
      },
      [](std::string_view bytes) { return wrap(parse(bytes, 0)); },
      [](Payload payload) { return with(payload, [](const Entity& entity) { return wrap(entity); }); },
      [](Payload payload) { unwrap(payload); }};
  return result;
}

}  // namespace aggsim
