from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_double

from . import _c
from ._c import lib
from .members import Member


class Random(Member):
    """A stream that depends only on the seed, the replication, its aggregate's name and its own.

    Its distributions are those of the model file.
    """

    def __init__(self, *, name: str | None = None) -> None:
        super().__init__(name)

    def _declare(self, name: bytes) -> int:
        return int(lib.stream(self._home.id, name))

    def _draw(self, distribution: bytes, *arguments: float) -> float:
        count = len(arguments)
        return _c.number(lib.draw(self._id, distribution, (c_double * count)(*arguments), count))

    def uniform(self, low: float = 0, high: float = 1) -> float:
        return self._draw(b"uniform", low, high)

    def uniform_int(self, low: int, high: int) -> int:
        """Both ends are included."""
        return int(self._draw(b"uniform_int", low, high))

    def exponential(self, mean: float) -> float:
        return self._draw(b"exponential", mean)

    def normal(self, mean: float, sd: float) -> float:
        return self._draw(b"normal", mean, sd)

    def lognormal(self, mean: float, sd: float) -> float:
        """Both are of the value itself, not of its logarithm."""
        return self._draw(b"lognormal", mean, sd)

    def triangular(self, low: float, mode: float, high: float) -> float:
        return self._draw(b"triangular", low, mode, high)

    def erlang(self, k: int, mean: float) -> float:
        return self._draw(b"erlang", k, mean)

    def gamma(self, shape: float, scale: float) -> float:
        return self._draw(b"gamma", shape, scale)

    def weibull(self, shape: float, scale: float) -> float:
        return self._draw(b"weibull", shape, scale)

    def poisson(self, mean: float) -> int:
        return int(self._draw(b"poisson", mean))

    def choose(self, weights: Sequence[float]) -> int:
        """An index, with a chance in proportion to its weight."""
        return _c.checked(lib.choose(self._id, (c_double * len(weights))(*weights), len(weights)))
