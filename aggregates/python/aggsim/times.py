"""Model time, in whole nanoseconds."""
from __future__ import annotations

from datetime import timedelta
from typing import Union

from ._kernel import Duration as Duration
from ._kernel import Time as Time

SECOND = 1_000_000_000


class Period:
    """The unrounded gap between the ticks of a timer, as `Param(Period)` gives it."""

    def __init__(self, whole: Duration, fraction_of_ns: float = 0) -> None:
        self.whole = whole
        self.fraction_of_ns = fraction_of_ns

    @property
    def seconds(self) -> float:
        return (self.whole.ns + self.fraction_of_ns) / SECOND


# As in a model file, a bare number counts clock units, and a text is such as "90 s".
AnyDuration = Union[Duration, timedelta, float, str]
AnyTime = Union[Time, AnyDuration]


def as_in_a_model(value: object) -> str:
    """One value, as the text that a model file would have."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (Duration, Time)):
        return f"{value.ns} ns"
    if isinstance(value, timedelta):
        return f"{value // timedelta.resolution * 1000} ns"
    if value is None or isinstance(value, (list, tuple, set, dict)):
        raise TypeError(f"a number, a text or a duration is needed here, not {value!r}")
    return str(value)
