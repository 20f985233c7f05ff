"""Resources, stores and containers. Requests are granted by priority, the higher first, then in turn."""
from __future__ import annotations

import math
from typing import Generic, TypeVar

from . import _kernel
from ._kernel import Claim as Claim  # noqa: F401
from .members import Member

T = TypeVar("T")


class Limited(Member, _kernel.Limited):
    def __init__(self, capacity: float, name: str | None) -> None:
        super().__init__(name)
        self._first_capacity = _kernel.real(capacity)


class Resource(Limited, _kernel.Resource):
    """Like units that processes hold for a while. `async with self.desk:` holds one."""

    def __init__(self, capacity: int = 1, *, name: str | None = None) -> None:
        super().__init__(capacity, name)

    def _declare(self) -> int:
        return self._declare_resource(self.name, self._first_capacity)


class Store(Limited, _kernel.Store[T], Generic[T]):
    """Any objects that processes hand to one another, first in, first out."""

    def __init__(self, capacity: float = math.inf, *, name: str | None = None) -> None:
        super().__init__(capacity, name)

    def _declare(self) -> int:
        return self._declare_store(self.name, self._first_capacity)


class Container(Limited, _kernel.Container):
    """An amount of something that has no identity, such as fuel. A wait moves its whole quantity at once."""

    def __init__(self, capacity: float = math.inf, level: float = 0, *, name: str | None = None) -> None:
        super().__init__(capacity, name)
        self._first_level = _kernel.real(level)

    def _declare(self) -> int:
        return self._declare_container(self.name, self._first_capacity, self._first_level)
