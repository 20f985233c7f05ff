"""The kernel's side of one aggregate."""
from __future__ import annotations

import os
from itertools import count
from types import MethodType
from typing import Any, Callable

from . import _kernel
from .errors import Interrupted, Preempted, TimedOut
from .processes import Task
from .times import Duration, Time

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def _describe(exception: BaseException) -> str:
    """Its traceback, without this package's frames."""
    import traceback
    whole = traceback.TracebackException.from_exception(exception)
    part: Any = whole
    while part is not None:
        part.stack[:] = [frame for frame in part.stack if os.path.dirname(frame.filename) != _PACKAGE]
        part = part.__cause__ or part.__context__
    return "".join(whole.format()).rstrip()


class Home(_kernel.Home):
    def __init__(self, id: int, owner: Any) -> None:
        super().__init__(id)
        self.owner = owner
        self.members: list[Any] = []
        # Who preempts, and why, by the number that the kernel passes to the victims.
        self._preemptors: dict[int, tuple[Task[Any], object]] = {}
        self._numbers = count()
        # Those whose waits ended at one time. Their victims hear of it before time moves on.
        self._retired: list[int] = []
        self._retired_at: Time | None = None

    def bind(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A function gets the aggregate as its first argument, unless it is already a bound method."""
        return function if isinstance(function, MethodType) else MethodType(function, self.owner)

    # The extension calls the methods below.

    @staticmethod
    def fail(exception: BaseException) -> None:
        """Makes it the error of the handler that is running."""
        text = _describe(exception).replace("\0", "\\0")
        _kernel.fail(text.encode("utf-8", "backslashreplace").decode(), exception)

    @staticmethod
    def timed_out() -> TimedOut:
        return TimedOut("a wait timed out; catch TimedOut around it")

    @staticmethod
    def interrupted(cause: object, left: Duration) -> Interrupted:
        return Interrupted(cause, left)

    def add_preemptor(self, task: Task[Any], cause: object) -> int:
        number = next(self._numbers)
        self._preemptors[number] = task, cause
        return number

    def retire_preemptor(self, number: int) -> None:
        if (now := self.owner.now) != self._retired_at:
            self._retired_at = now
            while self._retired:
                del self._preemptors[self._retired.pop()]
        self._retired.append(number)

    def preempted(self, number: int, resource: int, since: Time, left: Duration) -> Preempted:
        task, cause = self._preemptors[number]
        return Preempted(cause, left, task, next(one for one in self.members if one._id == resource), since)
