"""The kernel's side of one aggregate."""
from __future__ import annotations

import os
from types import MethodType
from typing import Any, Callable

from . import _kernel
from .errors import Interrupted, TimedOut
from .times import Duration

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
