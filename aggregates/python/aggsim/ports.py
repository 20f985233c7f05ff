"""Ports. Each carries Entity, Real, int, bool, str, or a class that protoc wrote."""
from __future__ import annotations

from typing import Callable, Generic, TypeVar

from . import _c
from ._c import checked, encode, lib
from .members import Handled, Member
from .messages import carrier_of
from .resources import Store
from .times import AnyDuration

T = TypeVar("T")
Real = float


class Port(Member, Generic[T]):
    """A link converts between compatible units of real ports. `about` is for `aggsim describe`."""

    def __init__(self, kind: type[T], about: str = "", *, name: str | None = None, unit: str = "") -> None:
        super().__init__(name)
        self._carrier = carrier_of(kind)
        self._about = about
        self._unit = unit

    def _spec(self, name: bytes) -> _c.Port:
        carrier = self._carrier
        return _c.Port(name, encode(carrier.name), encode(self._about), encode(self._unit),
                       carrier.descriptors, len(carrier.descriptors))

    def _listen(self, make: Callable[..., int], name: bytes, on_signal: Callable[[], object]) -> int:
        return make(self._home.id, self._spec(name), _c.call_handler, self._home.keep(on_signal))


class Output(Port[T]):
    def _declare(self, name: bytes) -> int:
        return int(lib.output(self._home.id, self._spec(name)))

    def send(self, value: T) -> None:
        """It arrives in the next microstep, or after the link's delay."""
        if self._carrier.send(self._id, value) < 0:
            _c.raise_error()

    @property
    def linked(self) -> bool:
        """Known from on_start on."""
        return checked(lib.linked(self._id)) > 0


class Input(Port[T], Handled):
    """Decorates the method that gets each signal. If that is an `async def`, each signal starts a process."""

    def _declare(self, name: bytes) -> int:
        handler, read, adopt = self._bound_handler(), self._carrier.read, self._home.scheduler.adopt
        return self._listen(lib.input, name, lambda: adopt(handler(read(self._id))))


class Held(Port[T], Handled):
    """An input that keeps its last value, which `self.NAME` gives. It has one source at most.

    It may decorate a method with no arguments, which is then called after each signal.
    """

    _value: T

    def __init__(self, kind: type[T], about: str = "", *, start: T | None = None, name: str | None = None,
                 unit: str = "") -> None:
        super().__init__(kind, about, name=name, unit=unit)
        self._kind = kind
        self._start = start

    def _declare(self, name: bytes) -> int:
        handler = self._handler and self._bound_handler()

        def receive() -> None:
            self._value = self._carrier.read(self._id)
            if handler:
                self._home.scheduler.adopt(handler())

        self._id = _c.handle(self._listen(lib.held, name, receive))
        self.start_from(self._kind() if self._start is None else self._start)
        return self._id

    @property
    def value(self) -> T:
        return self._value

    def start_from(self, value: T) -> None:
        """For a starting value that depends on a parameter. Assigning to `self.NAME` does the same."""
        self._carrier.fill(_c.Signal(), value)
        self._value = value
        if self._kind is Real:
            checked(lib.start_from(self._id, value))

    def __get__(self, aggregate: object, owner: type | None = None) -> T:
        value: T = self if aggregate is None else vars(aggregate)[self._attribute]._value
        return value

    def __set__(self, aggregate: object, value: T) -> None:
        vars(aggregate)[self._attribute].start_from(value)


class Inbox(Port[T]):
    """An input that processes wait for. It keeps what comes while nobody waits, as a Store does."""

    def _declare(self, name: bytes) -> int:
        store: Store[T] = Store(name=self.name)
        self._store = self._home.attach(store)
        return self._listen(lib.input, name, lambda: store.try_put(self._carrier.read(self._id)))

    async def take(self, *, timeout: AnyDuration | None = None, priority: int = 0) -> T:
        return await self._store.take(timeout=timeout, priority=priority)

    def try_take(self) -> T | None:
        return self._store.try_take()

    def __len__(self) -> int:
        return len(self._store)


class MorePorts(Member):
    """Says that on_setup adds further ports: `routes = MorePorts("an output for each route")`."""

    def __init__(self, about: str) -> None:
        super().__init__(None)
        self._about = about

    def _declare(self, name: bytes) -> int:
        checked(lib.more_ports(self._home.id, encode(self._about)))
        return self._home.id
