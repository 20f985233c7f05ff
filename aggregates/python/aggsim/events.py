"""Events, timers and conditions."""
from __future__ import annotations

from datetime import timedelta
from typing import Any, Callable

from . import _kernel
from .members import Handled, Member
from .times import AnyDuration, AnyTime, Duration, Period


class Event(Handled, _kernel.Event):
    """Decorates a method with no arguments, as `@Event` or `@Event(priority=1)`.

    It stands in the calendar once at most. Within one tag, the higher priority goes first.
    """

    def __init__(self, handler: Callable[..., object] | None = None, *, priority: int = 0,
                 name: str | None = None) -> None:
        super().__init__(name)
        self._priority = _kernel.small(priority)
        if handler is not None:
            self(handler)

    def _declare(self) -> int:
        return self._declare_event(self.name, self._priority, self._bound_handler())


class Timer(Event):
    """An event that repeats until it is cancelled. Inside its handler, `due` is already the next tick."""

    def every(self, period: Period | AnyDuration, first: AnyTime | None = None) -> None:
        """The first tick is at `first`, or else one period from now."""
        if isinstance(period, (Duration, timedelta)):
            period = Period(self._home.duration(period))
        elif not isinstance(period, Period):
            period = Period(*self._home.parse_period(str(period)))
        self._repeat(period.whole, period.fraction_of_ns, first)


class Condition(Member, _kernel.Condition):
    """A test of the aggregate, which it gets as its argument and must not change.

    While it is true, each scan serves the events that are linked to it, so they must make it false.
    """

    def __init__(self, test: Callable[[Any], object], *, name: str | None = None) -> None:
        super().__init__(name)
        self._test = test

    def _declare(self) -> int:
        return self._declare_condition(self.name, self._home.bind(self._test))


class When(Event):
    """An event that starts linked to a condition: `@When(lambda self: self.stock < 5)`."""

    def __init__(self, test: Callable[[Any], object], *, priority: int = 0, name: str | None = None) -> None:
        super().__init__(priority=priority, name=name)
        self._test = test

    def _declare(self) -> int:
        self._id = super()._declare()
        self.condition = Condition(self._test, name=self.name)._attach_to(self._home)
        self.condition.link(self)
        return self._id
