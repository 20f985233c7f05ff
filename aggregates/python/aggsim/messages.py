"""How the values of each type of port cross the C interface."""
from __future__ import annotations

from ctypes import c_size_t, c_void_p, cast, string_at
from typing import Any, Callable

from . import _c
from ._c import lib
from .entity import Entity, adopt, handle_of


class Carrier:
    """Carries a type as the serialised message of that name."""

    def __init__(self, name: str, pack: Callable[[Any], bytes], unpack: Callable[[bytes], Any],
                 descriptors: bytes = b"") -> None:
        self.name = name
        self.pack = pack
        self.unpack = unpack
        self.descriptors = descriptors

    def read(self, input: int) -> Any:
        size = c_size_t()
        return self.unpack(string_at(lib.read_bytes(input, size) or _c.raise_error(), size.value))

    def send(self, output: int, value: Any) -> Any:
        packed = self.pack(value)
        return lib.send_bytes(output, packed, len(packed))

    def fill(self, signal: _c.Signal, value: Any) -> None:
        packed = self.pack(value)
        # The pointer does not keep the bytes alive.
        signal.packed = packed
        signal.bytes, signal.size = cast(packed, c_void_p), len(packed)  # type: ignore[arg-type]

    def value_of(self, signal: _c.Signal) -> Any:
        return self.unpack(string_at(signal.bytes, signal.size))


class RealCarrier(Carrier):
    def __init__(self) -> None:
        self.name, self.descriptors = "aggsim.v1.Real", b""

    def read(self, input: int) -> Any:
        return _c.number(lib.read_real(input))

    def send(self, output: int, value: Any) -> Any:
        return lib.send_real(output, real(value))

    def fill(self, signal: _c.Signal, value: Any) -> None:
        signal.real = real(value)

    def value_of(self, signal: _c.Signal) -> Any:
        return signal.real


class EntityCarrier(Carrier):
    def __init__(self) -> None:
        self.name, self.descriptors = "aggsim.v1.Entity", b""

    def read(self, input: int) -> Any:
        return adopt(lib.read_entity(input))

    def send(self, output: int, value: Any) -> Any:
        return lib.send_entity(output, handle_of(value))

    def fill(self, signal: _c.Signal, value: Any) -> None:
        signal.entity = handle_of(value)

    def value_of(self, signal: _c.Signal) -> Any:
        return adopt(lib.copy_entity(signal.entity))


def real(value: Any) -> float:
    if not hasattr(value, "__float__"):
        raise TypeError(f"a number is needed here, not {value!r}")
    return float(value)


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
    float: RealCarrier(),
    Entity: EntityCarrier(),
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
