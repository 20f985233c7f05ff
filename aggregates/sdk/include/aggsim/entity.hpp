#pragma once

#include <aggsim/prefetch.hpp>
#include <aggsim/symbol.hpp>
#include <aggsim/time.hpp>
#include <aggsim/value.hpp>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

namespace aggsim {

// A customer, job or order: the message aggsim.v1.Entity. It is one pointer, so moving it costs nothing.
// A copy is independent of the original, but shares its memory until one of them changes.
// Aggregate::create_entity makes one with an id.
class Entity {
 public:
  struct Attribute {
    Symbol name;
    Value value;
  };
  // How deep batches may lie within batches.
  static constexpr int max_depth = 32;

  Entity() = default;
  Entity(std::uint64_t id, Time created);
  Entity(const Entity& other) : body(other.body) {
    if (body != nullptr) body->holders.fetch_add(1, std::memory_order_relaxed);
  }
  Entity(Entity&& other) noexcept : body(std::exchange(other.body, nullptr)) {}
  Entity& operator=(Entity other) noexcept {
    std::swap(body, other.body);
    return *this;
  }
  ~Entity() {
    if (body != nullptr) recycle(body);
  }

  std::uint64_t id() const { return body != nullptr ? body->id : 0; }
  Time created() const { return body != nullptr ? body->created : Time(); }
  // For a copy that goes its own way.
  void set_id(std::uint64_t id) { own().id = id; }

  // In bytewise order of name.
  std::span<const Attribute> attributes() const {
    return body != nullptr ? std::span<const Attribute>(body->attributes) : std::span<const Attribute>();
  }
  // Null if it has no such attribute.
  const Value* find(Symbol name) const {
    if (attributes().size() > few_attributes) [[unlikely]] {
      return find_among_many(name);
    }
    for (const Attribute& attribute : attributes()) {
      if (attribute.name == name) return &attribute.value;
    }
    return nullptr;
  }
  // Throws Error if it has no such attribute.
  const Value& get(Symbol name) const;
  void set(Symbol name, Value value);
  // The same, and faster if it has a number of that name already: 3.3% of a line of stations' instructions.
  void set_number(Symbol name, double number) {
    if (is_own()) {
      for (Attribute& attribute : body->attributes) {
        if (attribute.name == name && attribute.value.replace_number(number)) return;
        if (&attribute == body->attributes.data() + few_attributes) break;
      }
    }
    add_number(name, number);
  }
  // Sets them all in one pass. They must be in bytewise order of name, with none twice.
  void set_all(std::span<const Attribute> sorted);
  void erase(Symbol name);

  // The entities that a batch carries.
  std::span<const Entity> members() const {
    return body != nullptr ? std::span<const Entity>(body->members) : std::span<const Entity>();
  }
  // Throws Error past max_depth.
  void set_members(std::vector<Entity> entities);
  std::vector<Entity> take_members();

  // For Aggregate::on_prefetch: first the entity, and at the next depth its attributes.
  void prefetch_body() const { prefetch<Body, offsetof(Body, members)>(body); }
  void prefetch_attributes() const { prefetch(attributes().data()); }

 private:
  template <class>
  friend struct Carrier;

  struct Body {
    Time created;
    std::uint64_t id = 0;
    std::atomic<std::uint32_t> holders = 1;
    int depth = 0;
    std::vector<Attribute> attributes;
    std::vector<Entity> members;
    Body* next_free = nullptr;
  };
  struct FreeList;

  // Up to so many, comparing every symbol is faster than a binary search by text.
  static constexpr std::size_t few_attributes = 32;

  const Value* find_among_many(Symbol name) const;
  void add_number(Symbol name, double number);
  bool is_own() const { return body != nullptr && body->holders.load(std::memory_order_acquire) == 1; }
  // The body, which it then shares with no other.
  Body& own() { return is_own() ? *body : make_own(); }
  Body& make_own();
  static void recycle(Body* used) noexcept;

  Body* body = nullptr;
};

// What `id` gives in an expression: a number or, where a double would change that, a text of its digits.
Value id_as_value(std::uint64_t id);

}  // namespace aggsim
