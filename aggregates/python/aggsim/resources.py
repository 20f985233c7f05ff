"""Resources, stores and containers. Requests are granted by priority, the higher first, then in turn."""
from __future__ import annotations

import math
from collections.abc import Generator
from ctypes import c_int64
from itertools import count
from typing import Any, Generic, TypeVar

from . import _c
from ._c import checked, handle, lib
from .errors import Error, Interrupted, TimedOut
from .members import Member
from .messages import real
from .processes import suspend
from .times import AnyDuration

T = TypeVar("T")


class Limited(Member):
    def __init__(self, capacity: float, name: str | None) -> None:
        super().__init__(name)
        self._first_capacity = real(capacity)

    @property
    def capacity(self) -> float:
        """It can be assigned from on_setup on. What is held or inside then stays."""
        return _c.number(lib.capacity(self._id))

    @capacity.setter
    def capacity(self, capacity: float) -> None:
        checked(lib.set_capacity(self._id, real(capacity)))

    def _amount(self) -> float:
        return _c.number(lib.value(self._id))

    def _options(self, priority: int, timeout: AnyDuration | None) -> _c.Wait | None:
        return self._home.scheduler.options(priority, timeout)


class Claim:
    """Units of a resource. Await it, or enter it with `async with`, to get them.

    They go back at `release`, at the end of the block, or else when the process ends.
    """

    def __init__(self, resource: int, amount: int, options: _c.Wait | None) -> None:
        self._request = resource, amount, options
        self._id = 0

    async def __aenter__(self) -> Claim:
        if self._id:
            raise Error("this claim is already held; call seize again for further units")
        claim = handle(lib.seize(*self._request))
        await suspend(0)
        self._id = claim
        return self

    async def __aexit__(self, kind: object, *_: object) -> None:
        if self._id and kind is not GeneratorExit:
            self.release()

    def __await__(self) -> Generator[Any, None, Claim]:
        return self.__aenter__().__await__()

    def release(self) -> None:
        if not self._id:
            raise Error("this claim holds nothing: it has not been awaited, or is already released")
        claim, self._id = self._id, 0
        checked(lib.release(claim))


class Resource(Limited):
    """Like units that processes hold for a while. `async with self.desk:` holds one."""

    def __init__(self, capacity: int = 1, *, name: str | None = None) -> None:
        super().__init__(capacity, name)

    def _declare(self, name: bytes) -> int:
        return int(lib.resource(self._home.id, name, self._first_capacity))

    def seize(self, amount: int = 1, *, timeout: AnyDuration | None = None, priority: int = 0) -> Claim:
        return Claim(self._id, _c.small(amount), self._options(priority, timeout))

    async def __aenter__(self) -> None:
        claim = lib.seize(self._id, 1, None) or _c.raise_error()
        await suspend(0)
        self._claims().append(claim)

    async def __aexit__(self, kind: object, *_: object) -> None:
        if kind is not GeneratorExit:
            checked(lib.release(self._claims().pop()))

    def _claims(self) -> list[int]:
        task = self._home.scheduler.running
        assert task is not None
        return task._claims

    @property
    def busy(self) -> int:
        return int(self._amount())

    @property
    def waiting(self) -> int:
        return checked(lib.waiting(self._id))


class Store(Limited, Generic[T]):
    """Any objects that processes hand to one another, first in, first out."""

    def __init__(self, capacity: float = math.inf, *, name: str | None = None) -> None:
        super().__init__(capacity, name)

    def _declare(self, name: bytes) -> int:
        # The kernel stores a number for each.
        self._items: dict[int, T] = {}
        self._numbers = count()
        return int(lib.store(self._home.id, name, self._first_capacity))

    async def put(self, item: T, *, timeout: AnyDuration | None = None, priority: int = 0) -> None:
        number = next(self._numbers)
        status = checked(lib.put_item(self._id, number, self._options(priority, timeout)))
        self._items[number] = item
        try:
            await suspend(status)
        except (TimedOut, Interrupted):
            del self._items[number]
            raise

    async def take(self, *, timeout: AnyDuration | None = None, priority: int = 0) -> T:
        await suspend(lib.take_item(self._id, self._options(priority, timeout)))
        checked(lib.taken_item(number := c_int64()))
        return self._items.pop(number.value)

    def try_put(self, item: T) -> bool:
        """For a handler that is no process: does it if a process would not have had to wait."""
        done = checked(lib.try_put_item(self._id, number := next(self._numbers))) > 0
        if done:
            self._items[number] = item
        return done

    def try_take(self) -> T | None:
        number = c_int64()
        return self._items.pop(number.value) if checked(lib.try_take_item(self._id, number)) else None

    def __len__(self) -> int:
        return int(self._amount())


class Container(Limited):
    """An amount of something that has no identity, such as fuel. A wait moves its whole quantity at once."""

    def __init__(self, capacity: float = math.inf, level: float = 0, *, name: str | None = None) -> None:
        super().__init__(capacity, name)
        self._first_level = real(level)

    def _declare(self, name: bytes) -> int:
        return int(lib.container(self._home.id, name, self._first_capacity, self._first_level))

    async def put(self, quantity: float, *, timeout: AnyDuration | None = None, priority: int = 0) -> None:
        await suspend(lib.put(self._id, real(quantity), self._options(priority, timeout)))

    async def take(self, quantity: float, *, timeout: AnyDuration | None = None, priority: int = 0) -> None:
        await suspend(lib.take(self._id, real(quantity), self._options(priority, timeout)))

    def try_put(self, quantity: float) -> bool:
        """For a handler that is no process: does it if a process would not have had to wait."""
        return checked(lib.try_put(self._id, real(quantity))) > 0

    def try_take(self, quantity: float) -> bool:
        return checked(lib.try_take(self._id, real(quantity))) > 0

    @property
    def level(self) -> float:
        return self._amount()

    @level.setter
    def level(self, level: float) -> None:
        checked(lib.set(self._id, real(level)))
