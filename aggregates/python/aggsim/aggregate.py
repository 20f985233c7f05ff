from __future__ import annotations

from collections.abc import Coroutine
from typing import Any, Callable, TypeVar

from . import _c
from ._c import checked, encode, lib
from .entity import Entity, adopt
from .errors import Error
from .members import Home, M
from .params import Parameter
from .processes import Task, suspend
from .times import (AnyDuration, AnyTime, Duration, Time, duration_from_c, duration_to_c, time_from_c,
                    time_to_c)

T = TypeVar("T")


class Aggregate:
    """One component of a model. Declare its ports, parameters, events and statistics in its class.

    A host or a Bench makes it, with no arguments, and then calls the `on_` methods. Keep its state in `self`:
    one process may serve many aggregates, and many replications.
    """

    _home: Home

    def on_setup(self) -> None:
        """The place to check parameters and to add ports. It cannot send or schedule."""

    def on_start(self) -> Any:
        """At time 0, before anything else. It may be an `async def`."""

    def on_inputs(self) -> Any:
        """After the last input of each tag that had any."""

    def on_end(self) -> None:
        """At the end of the run. It can add to statistics, but cannot send or schedule."""

    @property
    def name(self) -> str:
        """In full: "cell[2].work"."""
        return _c.decode(lib.name(self._home.id) or _c.raise_error())

    @property
    def now(self) -> Time:
        return time_from_c(lib.now(self._home.id))

    @property
    def unit(self) -> Duration:
        """What a bare number means as a duration."""
        return duration_from_c(lib.units(self._home.id, 1))

    def add(self, member: M) -> M:
        """For a member that is no attribute: `self.add(Tally(name="wait[gold]"))`."""
        return self._home.attach(member)

    def refuse(self, parameter: str, why: str) -> None:
        """From on_setup, reports a mistake at that parameter's line: `self.refuse("gain", "cannot be 0")`."""
        for member in self._home.members:
            if isinstance(member, Parameter) and member.name == parameter:
                checked(lib.refuse(member._id, encode(why)))
                return
        raise Error(f"there is no parameter {parameter!r}")

    def warn(self, text: str) -> None:
        """Adds a line to the run's summary."""
        checked(lib.warn(self._home.id, encode(text)))

    def create_entity(self, **attributes: float | str) -> Entity:
        """A new entity, created now, whose id is unique in the run."""
        entity = adopt(lib.create_entity(self._home.id))
        for name, value in attributes.items():
            entity[name] = value
        return entity

    def quiet_until(self, time: AnyTime) -> None:
        """Promises to send nothing before that time, whatever arrives, so that others need not wait."""
        checked(lib.quiet_until(self._home.id, time_to_c(time, self._home.id)))

    def start(self, process: Coroutine[Any, Any, T]) -> Task[T]:
        """Runs a process to its first wait, and keeps it until it ends."""
        return self._home.scheduler.start(process)

    async def hold(self, duration: AnyDuration, *, priority: int = 0) -> None:
        await suspend(lib.hold(duration_to_c(duration, self._home.id), priority and _c.small(priority)))

    async def until(self, test: Callable[[], object], *, timeout: AnyDuration | None = None,
                    priority: int = 0) -> None:
        """Waits until the test is true. Every scan calls it, and it must change nothing."""
        if not callable(test):
            raise TypeError(f"`until` needs a test, such as `lambda: self.level > 3`, not {test!r}")
        await suspend(lib.until(_c.call_test, test, self._home.scheduler.options(priority, timeout)))
