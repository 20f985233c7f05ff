"""Statistics. Each appears in the results as "aggregate.name", and is cleared at the warm-up."""
from __future__ import annotations

from typing import Callable

from . import _c
from ._c import checked, encode, lib
from .members import Member
from .messages import real
from .times import Duration, ns_to_c


class Statistic(Member):
    def __init__(self, about: str = "", *, name: str | None = None) -> None:
        super().__init__(name)
        self._about = about

    def _make(self, make: Callable[[int, bytes, bytes], int], name: bytes) -> int:
        return make(self._home.id, name, encode(self._about))


class Count(Statistic):
    """How many times something happened."""

    def _declare(self, name: bytes) -> int:
        return self._make(lib.count, name)

    def add(self, amount: int = 1) -> None:
        checked(lib.add(self._id, real(amount)))

    @property
    def value(self) -> int:
        return int(_c.number(lib.value(self._id)))


class Tally(Statistic):
    """Observations, each of which counts once. A Duration is shown in clock units."""

    def _declare(self, name: bytes) -> int:
        return self._make(lib.tally, name)

    def add(self, value: float | Duration) -> None:
        if isinstance(value, Duration):
            checked(lib.add_duration(self._id, ns_to_c(value.ns)))
        else:
            checked(lib.add(self._id, real(value)))


class Level(Statistic):
    """A value that holds until it is changed. It starts at 0, and is weighted by time."""

    def _declare(self, name: bytes) -> int:
        return self._make(lib.level, name)

    def add(self, change: float) -> None:
        checked(lib.add(self._id, real(change)))

    def set(self, value: float) -> None:
        checked(lib.set(self._id, real(value)))

    @property
    def value(self) -> float:
        return _c.number(lib.value(self._id))
