"""Events, timers and conditions."""
from __future__ import annotations

from typing import Any, Callable

from . import _c
from ._c import checked, lib
from .members import Handled, Member, bind
from .times import AnyDuration, AnyTime, Period, Time, duration_to_c, period_to_c, time_from_c, time_to_c


class Event(Handled):
    """Decorates a method with no arguments, as `@Event` or `@Event(priority=1)`.

    It stands in the calendar once at most. Within one tag, the higher priority goes first.
    """

    def __init__(self, handler: Callable[..., object] | None = None, *, priority: int = 0,
                 name: str | None = None) -> None:
        super().__init__(name)
        self._priority = _c.small(priority)
        if handler is not None:
            self(handler)

    def _declare(self, name: bytes) -> int:
        action = self._home.action(self._bound_handler())
        return int(lib.event(self._home.id, name, self._priority, _c.call_handler, action))

    def after(self, delay: AnyDuration) -> None:
        """Schedules it, or moves it if it is pending. With no delay it is due in the next microstep."""
        checked(lib.after(self._id, duration_to_c(delay, self._home.id)))

    def at(self, time: AnyTime) -> None:
        checked(lib.at(self._id, time_to_c(time, self._home.id)))

    def cancel(self) -> None:
        checked(lib.cancel(self._id))

    @property
    def pending(self) -> bool:
        return checked(lib.pending(self._id)) > 0

    @property
    def due(self) -> Time:
        """When it was last scheduled for."""
        return time_from_c(lib.due(self._id))


class Timer(Event):
    """An event that repeats until it is cancelled. Inside its handler, `due` is already the next tick."""

    def every(self, period: Period | AnyDuration, first: AnyTime | None = None) -> None:
        """The first tick is at `first`, or else one period from now."""
        aggregate = self._home.id
        start = None if first is None else time_to_c(first, aggregate)
        checked(lib.every(self._id, period_to_c(period, aggregate), start))


class Condition(Member):
    """A test of the aggregate, which it gets as its argument and must not change.

    While it is true, each scan serves the events that are linked to it, so they must make it false.
    """

    def __init__(self, test: Callable[[Any], object], *, name: str | None = None) -> None:
        super().__init__(name)
        self._test = test

    def _declare(self, name: bytes) -> int:
        test = self._home.keep(bind(self._test, self._home))
        return int(lib.condition(self._home.id, name, _c.call_test, test))

    def link(self, event: Event) -> None:
        checked(lib.link(self._id, event._id))

    def unlink(self, event: Event) -> None:
        checked(lib.unlink(self._id, event._id))


class When(Event):
    """An event that starts linked to a condition: `@When(lambda self: self.stock < 5)`."""

    def __init__(self, test: Callable[[Any], object], *, priority: int = 0, name: str | None = None) -> None:
        super().__init__(priority=priority, name=name)
        self._test = test

    def _declare(self, name: bytes) -> int:
        self._id = _c.handle(super()._declare(name))
        self.condition = self._home.attach(Condition(self._test, name=self.name))
        self.condition.link(self)
        return self._id
