from __future__ import annotations

from . import _kernel
from .members import Member


class Random(Member, _kernel.Random):
    """A stream that depends only on the seed, the replication, its aggregate's name and its own.

    Its distributions are those of the model file.
    """

    def __init__(self, *, name: str | None = None) -> None:
        super().__init__(name)

    def _declare(self) -> int:
        return self._declare_stream(self.name)
