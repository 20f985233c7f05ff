"""Model time, in whole nanoseconds."""
from __future__ import annotations

from datetime import timedelta
from fractions import Fraction
from functools import total_ordering
from typing import Union, overload

from . import _c

SECOND = 1_000_000_000
LONGEST = 10**18 * SECOND


@total_ordering
class Duration:
    """A length of model time, rounded to the nearest nanosecond: `Duration(minutes=5)`."""

    __slots__ = ("ns",)

    def __init__(self, *, days: float = 0, hours: float = 0, minutes: float = 0, seconds: float = 0,
                 milliseconds: float = 0, ns: int = 0) -> None:
        parts = ((days, 86_400 * SECOND), (hours, 3600 * SECOND), (minutes, 60 * SECOND), (seconds, SECOND),
                 (milliseconds, SECOND // 1000))
        self.ns: int = round(ns + sum(Fraction(count) * each for count, each in parts if count))

    @property
    def seconds(self) -> float:
        return self.ns / SECOND

    def __add__(self, other: Duration) -> Duration:
        return duration_of_ns(self.ns + other.ns) if isinstance(other, Duration) else NotImplemented

    def __sub__(self, other: Duration) -> Duration:
        return duration_of_ns(self.ns - other.ns) if isinstance(other, Duration) else NotImplemented

    def __mul__(self, factor: float) -> Duration:
        return duration_of_ns(round(self.ns * Fraction(factor)))

    __rmul__ = __mul__

    @overload
    def __truediv__(self, by: Duration) -> float: ...

    @overload
    def __truediv__(self, by: float) -> Duration: ...

    def __truediv__(self, by: Duration | float) -> Duration | float:
        return self.ns / by.ns if isinstance(by, Duration) else duration_of_ns(round(self.ns / Fraction(by)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Duration) and self.ns == other.ns

    def __lt__(self, other: Duration) -> bool:
        return self.ns < other.ns if isinstance(other, Duration) else NotImplemented

    def __bool__(self) -> bool:
        return self.ns != 0

    def __hash__(self) -> int:
        return hash(self.ns)

    def __repr__(self) -> str:
        return f"Duration(seconds={self.seconds!r})"

    def __str__(self) -> str:
        return f"{self.seconds:.15g} s"


@total_ordering
class Time:
    """A point of model time: `Time(Duration(hours=2))`. `time / self.unit` is its number of clock units."""

    __slots__ = ("ns",)

    def __init__(self, since_start: Duration = Duration()) -> None:
        self.ns: int = since_start.ns

    @property
    def seconds(self) -> float:
        return self.ns / SECOND

    def __add__(self, delay: Duration) -> Time:
        return Time(duration_of_ns(self.ns + delay.ns)) if isinstance(delay, Duration) else NotImplemented

    def __sub__(self, earlier: Time) -> Duration:
        return duration_of_ns(self.ns - earlier.ns) if isinstance(earlier, Time) else NotImplemented

    def __truediv__(self, unit: Duration) -> float:
        return self.ns / unit.ns if isinstance(unit, Duration) else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Time) and self.ns == other.ns

    def __lt__(self, other: Time) -> bool:
        return self.ns < other.ns if isinstance(other, Time) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.ns)

    def __repr__(self) -> str:
        return f"Time({duration_of_ns(self.ns)!r})"

    def __str__(self) -> str:
        return str(duration_of_ns(self.ns))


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


def duration_of_ns(ns: int) -> Duration:
    duration = object.__new__(Duration)
    duration.ns = ns
    return duration


def duration_from_c(time: _c.Time) -> Duration:
    nanos = time.nanos
    if nanos < 0:
        _c.raise_error()
    return duration_of_ns(time.seconds * SECOND + nanos)


def time_from_c(time: _c.Time) -> Time:
    return Time(duration_from_c(time))


def ns_to_c(ns: int) -> _c.Time:
    if not -LONGEST <= ns <= LONGEST:
        raise ValueError("a duration cannot pass 1e18 s, the end of model time")
    return _c.Time(ns // SECOND, ns % SECOND)


def timedelta_ns(length: timedelta) -> int:
    return length // timedelta(microseconds=1) * 1000


def duration_to_c(length: AnyDuration, aggregate: int) -> _c.Time:
    if isinstance(length, Duration):
        return ns_to_c(length.ns)
    if isinstance(length, timedelta):
        return ns_to_c(timedelta_ns(length))
    if isinstance(length, str):
        time: _c.Time = _c.lib.parse_duration(aggregate, _c.encode(length))
    elif hasattr(length, "__float__"):
        time = _c.lib.units(aggregate, float(length))
    else:
        raise TypeError("a Duration, a number of clock units or a text such as '90 s' is needed, "
                        f"not {length!r}")
    if time.nanos < 0:
        _c.raise_error()
    return time


def time_to_c(time: AnyTime, aggregate: int) -> _c.Time:
    return ns_to_c(time.ns) if isinstance(time, Time) else duration_to_c(time, aggregate)


def period_from_c(period: _c.Period) -> Period:
    return Period(duration_from_c(period.whole), period.fraction_of_ns)


def period_to_c(period: Period | AnyDuration, aggregate: int) -> _c.Period:
    if isinstance(period, (Duration, timedelta)):
        return _c.Period(duration_to_c(period, aggregate), 0)
    if not isinstance(period, Period):
        period = period_from_c(_c.lib.parse_period(aggregate, _c.encode(str(period))))
    return _c.Period(ns_to_c(period.whole.ns), period.fraction_of_ns)


def as_in_a_model(value: object) -> str:
    """One value, as the text that a model file would have."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, (Duration, Time)):
        return f"{value.ns} ns"
    if isinstance(value, timedelta):
        return f"{timedelta_ns(value)} ns"
    if value is None or isinstance(value, (list, tuple, set, dict)):
        raise TypeError(f"a number, a text or a duration is needed here, not {value!r}")
    return str(value)
