#pragma once

#include "aggregates/python/kernel/errors.hpp"

// The class Entity.
namespace aggsim::python {

struct EntityValue : Object {
  ~EntityValue() { free_handle(id); }

  aggsim_id id = 0;
};

// Takes over the handle that a call gave, or raises if that failed.
inline Ref make_entity(aggsim_id owned) {
  present(owned);
  Ref made = make<EntityValue>();
  made.as<EntityValue>().id = owned;
  return made;
}

}  // namespace aggsim::python
