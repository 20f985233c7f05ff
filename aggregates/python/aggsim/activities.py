"""Activities and grouped events. docs/methods.md compares them."""
from __future__ import annotations

from typing import Any, Callable

from . import _kernel
from .members import Handled, Member


def _check_function(part: str, function: object) -> None:
    if not callable(function):
        raise TypeError(f"`{part}` needs a function of the aggregate, such as `lambda self: ...`, "
                        f"not {function!r}")


class Activity(Member, _kernel.Activity):
    """Work that starts when a condition holds, and ends some time later. It is under way once at a time.

    The scan that finds `when` true calls `start`, then `duration`, and schedules `end`. Each gets the
    aggregate as its argument, unless it is a bound method.
    """

    def __init__(self, *, when: Callable[..., object], duration: Callable[..., Any],
                 start: Callable[..., object] | None = None, end: Callable[..., object] | None = None,
                 priority: int = 0, name: str | None = None) -> None:
        super().__init__(name)
        for part, function in ("when", when), ("duration", duration), ("start", start), ("end", end):
            if function is not None or part in ("when", "duration"):
                _check_function(part, function)
        self._parts = when, start, duration, end
        self._priority = _kernel.small(priority)

    def _declare(self) -> int:
        when, start, duration, end = self._parts
        bind = self._home.bind
        return self._declare_activity(self.name, self._priority, bind(when), start and bind(start),
                                      bind(duration), end and bind(end))


class GroupedEvent(Handled, _kernel.GroupedEvent):
    """One test and one method for many like components, which are known by their numbers.

    It decorates the method, as in `@GroupedEvent(lambda self: self.line)` above `def idle(self, barber)`.
    While the test is true, a scan unlinks each linked component in turn, and calls the method with it.
    """

    def __init__(self, test: Callable[[Any], object], *, priority: int = 0, name: str | None = None) -> None:
        super().__init__(name)
        _check_function("test", test)
        self._test = test
        self._priority = _kernel.small(priority)

    def _declare(self) -> int:
        return self._declare_group(self.name, self._priority, self._home.bind(self._test),
                                   self._bound_handler())
