from __future__ import annotations

import math
import os
import weakref
from collections.abc import Mapping
from ctypes import POINTER, Array
from typing import Any, Generic, NoReturn, TypeVar

from . import _c
from ._c import checked, encode, lib
from .aggregate import Aggregate
from .errors import Error, ModelError, RunError
from .host import type_of
from .messages import Carrier
from .ports import Output, Port
from .times import AnyDuration, AnyTime, Time, as_in_a_model, time_from_c, time_to_c

A = TypeVar("A", bound=Aggregate)


def _setting(key: object, value: object) -> _c.Setting:
    name = None if key is None else encode(as_in_a_model(key))
    if isinstance(value, Mapping):
        return _c.Setting(name, None, _settings(value), len(value), 1)
    if isinstance(value, (list, tuple)):
        items = (_c.Setting * len(value))(*(_setting(None, item) for item in value))
        return _c.Setting(name, None, items, len(value), 0)
    return _c.Setting(name, encode(as_in_a_model(value)))


def _settings(entries: Mapping[Any, object]) -> Array[_c.Setting]:
    return (_c.Setting * len(entries))(*(_setting(key, value) for key, value in entries.items()))


def _raise(kind: type[Error]) -> NoReturn:
    text, exception = _c.take_error()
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
        clock = [None if one is None else encode(as_in_a_model(one)) for one in (unit, until, warmup, step)]
        options = _c.BenchOptions(*clock, os.fsencode(folder), seed)
        settings = _settings(params or {})
        made: list[Any] = []
        self._id = lib.bench(type_of(kind, made.append), settings, len(settings), options)
        if not self._id:
            _raise(ModelError)
        self.aggregate = made[0]
        weakref.finalize(self, lib.free, self._id)

    def send(self, input: str, time: AnyTime, value: object) -> None:
        """The signal arrives at microstep 1 of that time. Signals of one time come in the order given."""
        signal = _c.Signal(self._time(time))
        # The kernel has the words for a name that is no input.
        if carrier := self._carrier(input, is_output=False):
            carrier.fill(signal, value)
        checked(lib.bench_send(self._id, encode(input), signal))

    def run_until(self, time: AnyTime) -> None:
        """Serves everything up to and including that time."""
        if lib.bench_run(self._id, self._time(time)) < 0:
            _raise(RunError)

    def run(self) -> None:
        """Until nothing is left to serve, or to the clock's `until`."""
        if lib.bench_run(self._id, None) < 0:
            _raise(RunError)

    def end(self) -> None:
        """Calls on_end. Nothing can be run afterwards."""
        if lib.bench_end(self._id) < 0:
            _raise(RunError)

    def sent(self, output: str) -> list[tuple[Time, Any]]:
        """The time and the value of all that an output has sent."""
        signals = POINTER(_c.Signal)()
        count = checked(lib.bench_sent(self._id, encode(output), signals))
        carrier = self._carrier(output, is_output=True)
        assert carrier is not None
        return [(time_from_c(signals[i].time), carrier.value_of(signals[i])) for i in range(count)]

    def times_of(self, output: str) -> list[float]:
        """In clock units."""
        unit = time_from_c(self._time(1)).ns
        return [time.ns / unit for time, _ in self.sent(output)]

    def values_of(self, output: str) -> list[Any]:
        return [value for _, value in self.sent(output)]

    def statistic(self, name: str) -> dict[str, float | None]:
        """Its figures, named as in a run's results, as if the run ended now. One with no data is None."""
        checked(lib.bench_statistic(self._id, encode(name), figures := _c.Figures()))
        return {key: None if math.isnan(value := getattr(figures, key)) else value for key in _c.FIGURES}

    def _time(self, time: AnyTime) -> _c.Time:
        return time_to_c(time, self.aggregate._home.id)

    def _carrier(self, name: str, is_output: bool) -> Carrier | None:
        for member in self.aggregate._home.members:
            if isinstance(member, Port) and member.name == name and isinstance(member, Output) == is_output:
                return member._carrier
        return None
