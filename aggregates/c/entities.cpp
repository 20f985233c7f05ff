#include "aggregates/c/foreign.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

Entity& entity_of(aggsim_id id) { return find<EntityObject>(id).entity; }

Symbol attribute_name(const char* name) { return Value(required(name, "the name")).text(); }

bool show(Symbol name, const Value& value, aggsim_attribute* found) {
  *required(found, "the place for the attribute") = {name.str().c_str(),
                                                     value.is_text() ? value.text().c_str() : nullptr,
                                                     value.is_text() ? 0 : value.number()};
  return true;
}

}  // namespace

aggsim_id aggsim_create_entity(aggsim_id self) {
  return guarded(no_handle,
                 [&] { return EntityObject::hand_out(find<Foreign>(self).changing().create_entity()); });
}

aggsim_id aggsim_entity(uint64_t id, aggsim_time created) {
  return guarded(no_handle, [&] {
    if (created.seconds < 0) throw Error("an entity cannot be created before time 0");
    return EntityObject::hand_out({id, Time(from_c(created))});
  });
}

aggsim_id aggsim_copy_entity(aggsim_id entity) {
  return guarded(no_handle, [&] { return EntityObject::hand_out(entity_of(entity)); });
}

int aggsim_entity_id(aggsim_id entity, uint64_t* id) {
  return guarded(failed, [&] { *required(id, "the place for the id") = entity_of(entity).id(); });
}

aggsim_time aggsim_created(aggsim_id entity) {
  return guarded(no_time, [&] { return to_c(entity_of(entity).created()); });
}

int aggsim_get_attribute(aggsim_id entity, const char* name, aggsim_attribute* found) {
  return guarded(failed, [&] {
    const Symbol symbol = required(name, "the name");
    const Value* value = entity_of(entity).find(symbol);
    return value != nullptr && show(symbol, *value, found);
  });
}

int aggsim_attribute_at(aggsim_id entity, size_t index, aggsim_attribute* found) {
  return guarded(failed, [&] {
    const std::span<const Entity::Attribute> all = entity_of(entity).attributes();
    return index < all.size() && show(all[index].name, all[index].value, found);
  });
}

int aggsim_set_number(aggsim_id entity, const char* name, double number) {
  return guarded(failed, [&] { entity_of(entity).set(attribute_name(name), number); });
}

int aggsim_set_text(aggsim_id entity, const char* name, const char* text) {
  return guarded(failed, [&] { entity_of(entity).set(attribute_name(name), required(text, "the text")); });
}

int aggsim_erase_attribute(aggsim_id entity, const char* name) {
  return guarded(failed, [&] { entity_of(entity).erase(required(name, "the name")); });
}

int64_t aggsim_batch_size(aggsim_id entity) {
  return guarded(no_count, [&] { return entity_of(entity).members().size(); });
}

aggsim_id aggsim_batch_member(aggsim_id entity, size_t index) {
  return guarded(no_handle, [&] {
    const std::span<const Entity> all = entity_of(entity).members();
    if (index >= all.size()) throw Misuse("the batch has no member " + std::to_string(index));
    return EntityObject::hand_out(all[index]);
  });
}

int aggsim_set_batch(aggsim_id entity, const aggsim_id* members, size_t count) {
  return guarded(failed, [&] {
    std::vector<Entity> all;
    for (const aggsim_id member : array_of(members, count)) all.push_back(entity_of(member));
    entity_of(entity).set_members(std::move(all));
  });
}
