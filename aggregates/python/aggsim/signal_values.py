"""Between Python values and the signals of a driven model, which the engine takes and gives as JSON."""
from __future__ import annotations

import json
import numbers
from collections.abc import Mapping
from typing import Any, Callable

from .entity import Entity
from .model_text import is_collection
from .times import SECOND, Duration, Time

ENTITY = "aggsim.v1.Entity"
# JSON spells 64-bit integers, NaN and infinity as texts.
_PLAIN: dict[str, Callable[[Any], object]] = {
    "aggsim.v1.Real": float, "aggsim.v1.Integer": int, "aggsim.v1.Boolean": bool, "aggsim.v1.Text": str}


def time_of(seconds: int, nanoseconds: int) -> Time:
    return Time(Duration(ns=seconds * SECOND + nanoseconds))


def _entity_fields(entity: Entity) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "id": str(entity.id),
        "attributes": [{"name": name, "text" if isinstance(value, str) else "number": value}
                       for name, value in entity.items()],
        "members": [_entity_fields(member) for member in entity.members]}
    if entity.id or entity.created.ns:
        seconds, nanos = divmod(entity.created.ns, SECOND)
        fields["created"] = {"seconds": str(seconds), "nanos": nanos}
    return fields


def _entity_of(fields: dict[str, Any]) -> Entity:
    created = fields.get("created", {})
    attributes = {one["name"]: one["text"] if "text" in one else float(one.get("number", 0))
                  for one in fields["attributes"]}
    entity = Entity(attributes, id=int(fields["id"]),
                    created=time_of(int(created.get("seconds", 0)), created.get("nanos", 0)))
    if fields["members"]:
        entity.members = tuple(map(_entity_of, fields["members"]))
    return entity


def _as_json(value: Any) -> object:
    """For what the module json does not know, such as NumPy's arrays and numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if is_collection(value):
        return dict(value) if isinstance(value, Mapping) else list(value)
    raise TypeError(f"a signal cannot carry {value!r}")


def encode(value: Any) -> float | str | tuple[str, bytes]:
    if type(value) is float:
        return value
    needs_64_bits = isinstance(value, numbers.Integral) and abs(int(value)) > 2**53
    if isinstance(value, numbers.Real) and not needs_64_bits:
        return float(value)
    if value is None:
        raise TypeError("a signal needs a value, not None")
    if hasattr(value, "SerializeToString"):
        return value.DESCRIPTOR.full_name, value.SerializeToString()
    if isinstance(value, Entity):
        value = _entity_fields(value)
    elif hasattr(value, "tolist") and not is_collection(value.tolist()):
        return encode(value.tolist())
    return json.dumps(value, default=_as_json, ensure_ascii=False, allow_nan=False)


def decode(text: str, port_type: str) -> Any:
    fields = json.loads(text)
    if port_type == ENTITY:
        return _entity_of(fields)
    if port_type in _PLAIN:
        return _PLAIN[port_type](fields["value"])
    if port_type.endswith("s") and port_type[:-1] in _PLAIN:
        return [_PLAIN[port_type[:-1]](item) for item in fields["values"]]
    return fields
