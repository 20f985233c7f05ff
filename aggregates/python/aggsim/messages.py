"""How the values of each type of port are serialised."""
from __future__ import annotations

from typing import Any

from ._kernel import ENTITIES, REALS, Carrier, Entity


def _expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"this port carries {kind.__name__}, not {value!r}")
    return value


# Integer, Boolean and Text have one field, which begins with a varint. They are written by hand, so that
# only users' own messages need the package protobuf.
def _field(key: int, number: int, rest: bytes = b"") -> bytes:
    if number == 0:
        return b""
    packed = [key]
    while number > 0x7F:
        packed.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(packed + [number]) + rest


def _split(packed: bytes) -> tuple[int, bytes]:
    """The field's varint, and what follows it."""
    number = 0
    for place, byte in enumerate(packed[1:11]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, packed[place + 2:]
    return 0, b""


def _pack_integer(value: Any) -> bytes:
    if not -2**63 <= _expect(value, int) < 2**63:
        raise ValueError(f"{value} does not fit the 64 bits of a port of int")
    return _field(0x08, value << 1 ^ value >> 63)


def _unpack_integer(packed: bytes) -> int:
    zigzag, _ = _split(packed)
    return zigzag >> 1 ^ -(zigzag & 1)


def _pack_text(value: Any) -> bytes:
    text = _expect(value, str).encode()
    return _field(0x0A, len(text), text)


def _unpack_text(packed: bytes) -> str:
    size, rest = _split(packed)
    return rest[:size].decode()


def _descriptors_of(message: Any) -> bytes:
    """A serialised FileDescriptorSet of the message's file, after all that it imports."""
    files: dict[str, bytes] = {}

    def add(file: Any) -> None:
        if file.name not in files:
            for imported in file.dependencies:
                add(imported)
            files[file.name] = _field(0x0A, len(file.serialized_pb), file.serialized_pb)

    add(message.file)
    return b"".join(files.values())


_STANDARD = {
    float: REALS,
    Entity: ENTITIES,
    int: Carrier("aggsim.v1.Integer", _pack_integer, _unpack_integer),
    bool: Carrier("aggsim.v1.Boolean", lambda value: _field(0x08, int(_expect(value, bool))),
                  lambda packed: _split(packed)[0] != 0),
    str: Carrier("aggsim.v1.Text", _pack_text, _unpack_text),
}


def carrier_of(kind: Any) -> Carrier:
    if kind in _STANDARD:
        return _STANDARD[kind]
    if not (isinstance(kind, type) and hasattr(kind, "DESCRIPTOR")):
        raise TypeError("a port carries Entity, Real, int, bool, str or a class that protoc wrote, "
                        f"not {kind!r}")
    message: Any = kind
    return Carrier(message.DESCRIPTOR.full_name,
                   lambda value: bytes(_expect(value, message).SerializeToString(deterministic=True)),
                   message.FromString, _descriptors_of(message.DESCRIPTOR))
