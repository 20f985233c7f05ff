"""Statistics. Each appears in the results as "aggregate.name", and is cleared at the warm-up."""
from __future__ import annotations

from typing import Callable

from . import _kernel
from .members import Member


class Statistic(Member):
    _declare_statistic: Callable[[str, str], int]

    def __init__(self, about: str = "", *, name: str | None = None) -> None:
        super().__init__(name)
        self._about = about

    def _declare(self) -> int:
        return self._declare_statistic(self.name, self._about)


class Count(Statistic, _kernel.Count):
    """How many times something happened."""


class Tally(Statistic, _kernel.Tally):
    """Observations, each of which counts once. A Duration is shown in clock units."""


class Level(Statistic, _kernel.Level):
    """A value that holds until it is changed. It starts at 0, and is weighted by time."""
