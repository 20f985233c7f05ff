from __future__ import annotations

from typing import Any

from ._kernel import Duration, Resource, Task, Time
from ._kernel import Error as Error


class ModelError(Error):
    """The model, an option, or the parameters of a bench are wrong. Nothing has been run."""


class RunError(Error):
    """A run failed. `results` has what `run` had found by then, if anything."""

    def __init__(self, message: str, results: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.results = results


class TimedOut(Error, TimeoutError):
    """What a wait raises when its time-out comes first."""


class Interrupted(Error):
    """What a wait raises when its process is interrupted. `left` remained of the hold or the time-out."""

    def __init__(self, cause: object, left: Duration) -> None:
        by = "" if cause is None else f" by {cause!r}"
        super().__init__(f"a process was interrupted{by}; catch Interrupted around its waits")
        self.cause: Any = cause
        self.left = left


class Preempted(Interrupted):
    """The interrupt of a process that has lost its claim on `resource`, which it held `since` that time.

    `by` is the process that took the units, and `cause` is what that gave to `preempt`.
    """

    def __init__(self, cause: object, left: Duration, by: Task[Any], resource: Resource, since: Time) -> None:
        super().__init__(cause, left)
        self.args = (f"a process lost resource {resource.name!r} to one of a higher priority; "
                     "catch Preempted around its waits",)
        self.by = by
        self.resource = resource
        self.since = since
