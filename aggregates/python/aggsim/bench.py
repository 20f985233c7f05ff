from __future__ import annotations

import math
import os
import weakref
from collections.abc import Mapping
from typing import Any, Generic, NoReturn, TypeVar

from . import _kernel
from .aggregate import Aggregate
from .errors import Error, ModelError, RunError
from .host import type_of
from .ports import Output, Port
from .times import AnyDuration, AnyTime, Time, as_in_a_model

A = TypeVar("A", bound=Aggregate)


def _as_texts(value: object) -> Any:
    if isinstance(value, Mapping):
        return {as_in_a_model(key): _as_texts(item) for key, item in value.items()}
    return [_as_texts(item) for item in value] if isinstance(value, (list, tuple)) else as_in_a_model(value)


def _raise(kind: type[Error]) -> NoReturn:
    text, exception = _kernel.take_error()
    if exception is not None and not isinstance(exception, Exception):
        raise exception
    raise kind(text) from exception


class Bench(Generic[A]):
    """Runs one aggregate by the rules of time, with no process: `Bench(Queue, {"service": "5 min"})`.

    The keywords are those of a model's clock. All outputs count as linked. Wrong parameters raise ModelError,
    and what would fail a run raises RunError.
    """

    aggregate: A

    def __init__(self, kind: type[A], params: Mapping[str, object] | None = None, *,
                 unit: AnyDuration | None = None, until: AnyTime | None = None, warmup: AnyTime | None = None,
                 step: AnyDuration | None = None, seed: int = 1,
                 folder: str | os.PathLike[str] = ".") -> None:
        unit, until, warmup, step = (None if one is None else as_in_a_model(one)
                                     for one in (unit, until, warmup, step))
        made: list[Any] = []
        self._id = _kernel.make_bench(type_of(kind, made.append), _as_texts(params or {}), unit, until,
                                      warmup, step, os.fsdecode(folder), seed)
        if not self._id:
            _raise(ModelError)
        self.aggregate = made[0]
        weakref.finalize(self, _kernel.free_bench, self._id)

    def send(self, input: str, time: AnyTime, value: object) -> None:
        """The signal arrives at microstep 1 of that time. Signals of one time come in the order given."""
        carrier = self._carrier(input, is_output=False)
        _kernel.bench_send(self._id, self.aggregate._home, input, carrier, time, value)

    def run_until(self, time: AnyTime) -> None:
        """Serves everything up to and including that time."""
        if not _kernel.bench_run_until(self._id, self.aggregate._home, time):
            _raise(RunError)

    def run(self) -> None:
        """Until nothing is left to serve, or to the clock's `until`."""
        if not _kernel.bench_run(self._id):
            _raise(RunError)

    def end(self) -> None:
        """Calls on_end. Nothing can be run afterwards."""
        if not _kernel.bench_end(self._id):
            _raise(RunError)

    def sent(self, output: str) -> list[tuple[Time, Any]]:
        """The time and the value of all that an output has sent."""
        return _kernel.bench_sent(self._id, output, self._carrier(output, is_output=True))

    def times_of(self, output: str) -> list[float]:
        """In clock units."""
        unit = self.aggregate._home.duration(1)
        return [time / unit for time, _ in self.sent(output)]

    def values_of(self, output: str) -> list[Any]:
        return [value for _, value in self.sent(output)]

    def statistic(self, name: str) -> dict[str, float | None]:
        """Its figures, named as in a run's results, as if the run ended now. One with no data is None."""
        figures = _kernel.bench_statistic(self._id, name)
        return {key: None if math.isnan(value) else value for key, value in figures.items()}

    def _carrier(self, name: str, is_output: bool) -> _kernel.Carrier | None:
        for member in self.aggregate._home.members:
            if isinstance(member, Port) and member.name == name and isinstance(member, Output) == is_output:
                return member._carrier
        return None
