"""Ports. Each carries Entity, Real, int, bool, str, or a class that protoc wrote."""
from __future__ import annotations

from collections.abc import Coroutine
from typing import Any, Callable, Generic, TypeVar

from . import _kernel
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

    def _listen(self, on_signal: Callable[[T], object], *, held: bool = False) -> int:
        return _kernel.declare_input(self, self.name, self._carrier, self._about, self._unit, on_signal, held)


class Output(Port[T], _kernel.Output[T]):
    def _declare(self) -> int:
        return self._declare_output(self.name, self._carrier, self._about, self._unit)


class Input(Port[T], Handled):
    """Decorates the method that gets each signal. If that is an `async def`, each signal starts a process."""

    def _declare(self) -> int:
        return self._listen(self._bound_handler())


class Held(Port[T], Handled, _kernel.Held[T]):
    """An input that keeps its last value, which `self.NAME` gives. It has one source at most.

    It may decorate a method with no arguments, which is then called after each signal.
    """

    _value: T

    def __init__(self, kind: type[T], about: str = "", *, start: T | None = None, name: str | None = None,
                 unit: str = "") -> None:
        super().__init__(kind, about, name=name, unit=unit)
        self._kind = kind
        self._start = start

    def _declare(self) -> int:
        handler = self._handler and self._bound_handler()

        def receive(value: T) -> object:
            self._value = value
            return handler and handler()

        self._id = self._listen(receive, held=True)
        self.start_from(self._kind() if self._start is None else self._start)
        return self._id

    @property
    def value(self) -> T:
        return self._value

    def start_from(self, value: T) -> None:
        """For a starting value that depends on a parameter. Assigning to `self.NAME` does the same."""
        self._carrier.check(value)
        self._value = value
        if self._kind is Real:
            self._start_real_from(value)

    def __set__(self, aggregate: object, value: T) -> None:
        vars(aggregate)[self._attribute].start_from(value)


class Inbox(Port[T]):
    """An input that processes wait for. It keeps what comes while nobody waits, as a Store does."""

    def _declare(self) -> int:
        store: Store[T] = Store(name=self.name)
        self._store = store._attach_to(self._home)
        return self._listen(store.try_put)

    def take(self, *, timeout: AnyDuration | None = None, priority: int = 0) -> Coroutine[Any, Any, T]:
        return self._store.take(timeout=timeout, priority=priority)

    def try_take(self) -> T | None:
        return self._store.try_take()

    def __len__(self) -> int:
        return len(self._store)


class MorePorts(Member):
    """Says that on_setup adds further ports: `routes = MorePorts("an output for each route")`."""

    def __init__(self, about: str) -> None:
        super().__init__(None)
        self._about = about

    def _declare(self) -> int:
        _kernel.more_ports(self._home, self._about)
        return self._home.id
