#include "aggregates/python/kernel/entity.hpp"

#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

Ref attribute_value(const aggsim_attribute& attribute) {
  return attribute.text != nullptr ? to_python(attribute.text) : to_python(attribute.number);
}

// Null if there is none.
Ref find_attribute(const EntityValue& entity, PyObject* name) {
  aggsim_attribute found;
  return checked(aggsim_get_attribute(entity.id, Text(name), &found)) != 0 ? attribute_value(found) : Ref();
}

void set_attribute(const EntityValue& entity, PyObject* name, PyObject* value) {
  if (PyUnicode_Check(value)) {
    checked(aggsim_set_text(entity.id, Text(name), Text(value)));
  } else if (is_number(value)) {
    checked(aggsim_set_number(entity.id, Text(name), real_of(value)));
  } else {
    raise(PyExc_TypeError, "an attribute is a number or a text, not %R; store a time as `time / self.unit`",
          value);
  }
}

std::vector<aggsim_attribute> attributes_of(const EntityValue& entity) {
  std::vector<aggsim_attribute> all;
  for (aggsim_attribute one; checked(aggsim_attribute_at(entity.id, all.size(), &one)) != 0;)
    all.push_back(one);
  return all;
}

aggsim_time since_start_of(PyObject* time) {
  return is<DurationValue>(time) ? to_c(cast<DurationValue>(time)) : to_c(from_python<TimeValue&>(time));
}

void initialise_entity(EntityValue& entity, PyObject* attributes, std::optional<std::uint64_t> id,
                       PyObject* created) {
  const aggsim_time time = is_given(created) ? since_start_of(created) : aggsim_time{};
  free_handle(std::exchange(entity.id, present(aggsim_entity(id.value_or(0), time))));
  if (attributes == nullptr || !from_python<bool>(attributes)) return;
  // In order, each is appended.
  const Ref pairs = own(PyMapping_Items(attributes));
  succeeded(PyList_Sort(pairs.get()));
  for_each(pairs.get(), [&](PyObject* pair) {
    set_attribute(entity, own(PySequence_GetItem(pair, 0)).get(), own(PySequence_GetItem(pair, 1)).get());
  });
}

std::uint64_t entity_id(const EntityValue& entity) {
  std::uint64_t id = 0;
  checked(aggsim_entity_id(entity.id, &id));
  return id;
}

Ref creation_time(const EntityValue& entity) { return make_time(aggsim_created(entity.id)); }

Ref batch_of(const EntityValue& entity) {
  const std::int64_t size = checked(aggsim_batch_size(entity.id));
  Ref members = own(PyTuple_New(size));
  for (std::int64_t i = 0; i < size; ++i)
    PyTuple_SetItem(members.get(), i, make_entity(aggsim_batch_member(entity.id, i)).release());
  return members;
}

void set_batch(const EntityValue& entity, PyObject* entities) {
  const Ref kept = own(PySequence_List(entities));
  std::vector<aggsim_id> members;
  for_each(kept.get(), [&](PyObject* member) { members.push_back(from_python<EntityValue&>(member).id); });
  checked(aggsim_set_batch(entity.id, members.data(), members.size()));
}

Ref attribute_or(const EntityValue& entity, PyObject* name, PyObject* otherwise) {
  Ref found = find_attribute(entity, name);
  return found ? std::move(found) : share(otherwise != nullptr ? otherwise : Py_None);
}

Ref attribute_pairs(const EntityValue& entity) {
  return list_of(attributes_of(entity),
                 [](const aggsim_attribute& one) { return tuple_of(one.name, attribute_value(one)); });
}

Ref attribute_names(const EntityValue& entity) {
  return list_of(attributes_of(entity), [](const aggsim_attribute& one) { return to_python(one.name); });
}

Ref attribute_dict(const EntityValue& entity) {
  return call(reinterpret_cast<PyObject*>(&PyDict_Type), attribute_pairs(entity).get());
}

Ref iterate_names(const EntityValue& entity) { return own(PyObject_GetIter(attribute_names(entity).get())); }

Ref copy_entity(const EntityValue& entity) { return make_entity(aggsim_copy_entity(entity.id)); }

Ref rebuild_entity(PyObject* attributes, std::uint64_t id, PyObject* created, PyObject* members) {
  Ref made = make<EntityValue>();
  initialise_entity(made.as<EntityValue>(), attributes, id, created);
  set_batch(made.as<EntityValue>(), members);
  return made;
}

Ref reduce_entity(const EntityValue& entity) {
  return tuple_of(
      import_from("aggsim._kernel", "_rebuild"),
      tuple_of(attribute_dict(entity), entity_id(entity), creation_time(entity), batch_of(entity)));
}

Ref show_entity(const EntityValue& entity) {
  return own(PyUnicode_FromFormat("Entity(%R, id=%R, created=%R)", attribute_dict(entity).get(),
                                  to_python(entity_id(entity)).get(), creation_time(entity).get()));
}

int has_attribute(PyObject* entity, PyObject* name) {
  return guarded([&] { return find_attribute(cast<EntityValue>(entity), name) ? 1 : 0; });
}

Ref required_attribute(const EntityValue& entity, PyObject* name) {
  if (Ref found = find_attribute(entity, name)) return found;
  const Ref names = own(PyUnicode_Join(to_python(", ").get(), attribute_names(entity).get()));
  raise(PyExc_KeyError, "the entity has no attribute %R; it has %V", name,
        PyUnicode_GetLength(names.get()) > 0 ? names.get() : nullptr, "none");
}

int assign_attribute(PyObject* object, PyObject* name, PyObject* value) {
  return guarded([&] {
    const auto& entity = cast<EntityValue>(object);
    if (value != nullptr) return set_attribute(entity, name, value);
    if (!find_attribute(entity, name)) raise(call(PyExc_KeyError, name));
    checked(aggsim_erase_attribute(entity.id, Text(name)));
  });
}

}  // namespace

void add_entity(Module& module) {
  Class<EntityValue>(
      "aggsim.entity.Entity",
      "A customer, job or order. Its attributes are numbers and texts: `entity[\"priority\"] = 2`.\n\n"
      "`Aggregate.create_entity` makes one with an id of its own. Sending an entity sends a copy.")
      .constructor<&initialise_entity>("Entity(attributes=None, *, id=0, created=...)")
      .property<&entity_id>("id")
      .property<&creation_time>("created")
      .property<&batch_of, &set_batch>(
          "members", "Copies of the entities that a batch carries. Assign to it to change them.")
      .method<&attribute_or>("get(name, default=None)")
      .method<&attribute_pairs>("items()", "In bytewise order of name.")
      .method<&attribute_names>("keys()")
      .method<&copy_entity>("__copy__()")
      .method<&copy_entity>("copy()")
      .method<&reduce_entity>("__reduce__()")
      .slot<&iterate_names>(Py_tp_iter)
      .slot<&show_entity>(Py_tp_repr)
      .slot(Py_sq_contains, &has_attribute)
      .slot(Py_mp_subscript, &Binding<&required_attribute>::slot<PyObject*, PyObject*>)
      .slot(Py_mp_ass_subscript, &assign_attribute)
      .add_to(module);
  module.add<&rebuild_entity>("_rebuild(attributes, id, created, members)");
}

}  // namespace aggsim::python
