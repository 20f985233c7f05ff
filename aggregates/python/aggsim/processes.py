"""Processes. The kernel makes their waits, so they keep the order rules of <aggsim/process.hpp>."""
from __future__ import annotations

from collections.abc import Coroutine, Generator
from types import CoroutineType, coroutine
from typing import Any, Generic, TypeVar

from . import _c
from ._c import checked, lib
from .errors import Error, Interrupted, TimedOut
from .times import AnyDuration, duration_from_c, duration_to_c

T = TypeVar("T")
_WAITING = object()


@coroutine
def suspend(status: int) -> Generator[object, None, None]:
    """Lets the kernel make the wait that a call has asked for."""
    if status < 0:
        _c.raise_error()
    yield _WAITING


class Scheduler:
    """The processes of one aggregate."""

    def __init__(self, aggregate: int) -> None:
        self.aggregate = aggregate
        self.living: dict[Task[Any], None] = {}  # The oldest first.
        self.running: Task[Any] | None = None

    def start(self, process: Coroutine[Any, Any, T]) -> Task[T]:
        if not isinstance(process, CoroutineType):
            raise TypeError(f"a process is the call of an `async def`, such as self.work(), not {process!r}")
        task: Task[T] = Task(self, process)
        self.living[task] = None
        task._id = lib.start(self.aggregate, _call_step, task)
        if not task._id:
            self.living.pop(task, None)
            process.close()
            _c.raise_error()
        return task

    def adopt(self, result: object) -> None:
        """A handler that is an `async def` starts a process."""
        if isinstance(result, CoroutineType):
            self.start(result)

    def options(self, priority: int, timeout: AnyDuration | None) -> _c.Wait | None:
        if timeout is None:
            return _c.Wait(_c.small(priority)) if priority else None
        return _c.Wait(_c.small(priority), 1, duration_to_c(timeout, self.aggregate))

    def close(self) -> None:
        """Unwinds those that are alive after the run, the youngest first. They can change nothing now."""
        while self.living:
            task, _ = self.living.popitem()
            try:
                task._process.close()
            except Exception:
                pass


class Task(Generic[T]):
    """A process that has been started. Awaiting it gives what it returns."""

    __slots__ = ("_scheduler", "_process", "_id", "_result", "_causes", "_claims")

    def __init__(self, scheduler: Scheduler, process: Coroutine[Any, Any, T]) -> None:
        self._scheduler = scheduler
        self._process = process
        self._id = 0
        self._result: T
        self._causes: list[object] = []  # Of the interrupts that have yet to be raised.
        self._claims: list[int] = []  # Of the `async with resource` blocks that it is inside.

    @property
    def done(self) -> bool:
        return self not in self._scheduler.living

    def interrupt(self, cause: object = None) -> None:
        """Makes its wait raise Interrupted. Does nothing if it is done."""
        if not self.done:
            checked(lib.interrupt(self._id))
            self._causes.append(cause)

    async def join(self, *, timeout: AnyDuration | None = None, priority: int = 0) -> T:
        await suspend(lib.join(self._id, self._scheduler.options(priority, timeout)))
        return self._result

    def __await__(self) -> Generator[Any, None, T]:
        return self.join().__await__()

    def _exception_for(self, outcome: int) -> Exception:
        if outcome == _c.TIMED_OUT:
            return TimedOut("a wait timed out; catch TimedOut around it")
        if outcome == _c.INTERRUPTED:
            return Interrupted(self._causes.pop(0), duration_from_c(lib.time_left()))
        return Error(_c.take_error()[0])


def _step(task: Task[Any], outcome: int) -> None:
    scheduler, process = task._scheduler, task._process
    outer, scheduler.running = scheduler.running, task
    try:
        awaited = process.throw(task._exception_for(outcome)) if outcome else process.send(None)
        while awaited is not _WAITING:
            awaited = process.throw(TypeError("a process can await only aggsim's waits; for a delay, "
                                              "await self.hold(...)"))
    except StopIteration as end:
        task._result = end.value
        del scheduler.living[task]
    except BaseException as exception:
        _c.fail(exception)
    scheduler.running = outer


_call_step = _c.Step(_step)
