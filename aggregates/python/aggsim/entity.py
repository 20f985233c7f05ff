from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from ctypes import c_int64, c_uint64
from typing import Any, Callable

from . import _c
from ._c import checked, decode, encode, handle, lib
from .times import Time, ns_to_c, time_from_c


class Entity:
    """A customer, job or order. Its attributes are numbers and texts: `entity["priority"] = 2`.

    `Aggregate.create_entity` makes one with an id of its own. Sending an entity sends a copy.
    """

    __slots__ = ("_id",)

    def __init__(self, attributes: Mapping[str, float | str] | None = None, *, id: int = 0,
                 created: Time = Time()) -> None:
        self._id: int = 0
        self._id = handle(lib.entity(id, ns_to_c(created.ns)))
        for name, value in sorted((attributes or {}).items()):  # In order, each is appended.
            self[name] = value

    # The default keeps the function at hand while the interpreter shuts down.
    def __del__(self, free: Callable[[int], int] = lib.free) -> None:
        free(getattr(self, "_id", 0))

    @property
    def id(self) -> int:
        number = c_uint64()
        checked(lib.entity_id(self._id, number))
        return number.value

    @property
    def created(self) -> Time:
        return time_from_c(lib.created(self._id))

    @property
    def members(self) -> tuple[Entity, ...]:
        """Copies of the entities that a batch carries. Assign to it to change them."""
        return tuple(adopt(lib.batch_member(self._id, i)) for i in range(checked(lib.batch_size(self._id))))

    @members.setter
    def members(self, entities: Iterable[Entity]) -> None:
        kept = list(entities)
        checked(lib.set_batch(self._id, (c_int64 * len(kept))(*map(handle_of, kept)), len(kept)))

    def get(self, name: str, default: Any = None) -> Any:
        found = _c.Attribute()
        return _value(found) if checked(lib.get_attribute(self._id, encode(name), found)) else default

    def items(self) -> list[tuple[str, Any]]:
        """In bytewise order of name."""
        found = _c.Attribute()
        pairs: list[tuple[str, Any]] = []
        while checked(lib.attribute_at(self._id, len(pairs), found)):
            pairs.append((decode(found.name), _value(found)))
        return pairs

    def keys(self) -> list[str]:
        return [name for name, _ in self.items()]

    def copy(self) -> Entity:
        return adopt(lib.copy_entity(self._id))

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (dict(self.items()), self.id, self.created, self.members)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None

    def __getitem__(self, name: str) -> Any:
        value = self.get(name)
        if value is None:
            raise KeyError(f"the entity has no attribute {name!r}; it has {', '.join(self.keys()) or 'none'}")
        return value

    def __setitem__(self, name: str, value: float | str) -> None:
        if isinstance(value, str):
            checked(lib.set_text(self._id, encode(name), encode(value)))
        elif hasattr(value, "__float__"):
            checked(lib.set_number(self._id, encode(name), float(value)))
        else:
            raise TypeError(f"an attribute is a number or a text, not {value!r}; store a time as "
                            "`time / self.unit`")

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        checked(lib.erase_attribute(self._id, encode(name)))

    def __repr__(self) -> str:
        return f"Entity({dict(self.items())!r}, id={self.id}, created={self.created!r})"


def _value(attribute: _c.Attribute) -> Any:
    text = attribute.text
    return attribute.number if text is None else decode(text)


def _rebuild(attributes: dict[str, Any], id: int, created: Time, members: tuple[Entity, ...]) -> Entity:
    entity = Entity(attributes, id=id, created=created)
    entity.members = members
    return entity


def adopt(result: int) -> Entity:
    """Takes over the handle that a call gave."""
    owned = result or _c.raise_error()
    entity = object.__new__(Entity)
    entity._id = owned
    return entity


def handle_of(entity: Entity) -> int:
    if not isinstance(entity, Entity):
        raise TypeError(f"an Entity is needed here, not {entity!r}")
    return entity._id
