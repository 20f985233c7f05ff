"""What all the members of an aggregate share."""
from __future__ import annotations

from types import MethodType
from typing import Any, Callable, NoReturn, TypeVar

from ._c import encode, handle
from .errors import Error
from .processes import Scheduler

M = TypeVar("M", bound="Member")
H = TypeVar("H", bound="Handled")


class Home:
    """The kernel's side of one aggregate. It keeps alive all that the kernel points to."""

    def __init__(self, id: int, owner: Any) -> None:
        self.id = id
        self.owner = owner
        self.scheduler = Scheduler(id)
        self.members: list[Member] = []
        self.callbacks: list[Callable[[], object]] = []

    def keep(self, callback: Callable[[], object]) -> Callable[[], object]:
        self.callbacks.append(callback)
        return callback

    def action(self, handler: Callable[[], object]) -> Callable[[], object]:
        adopt = self.scheduler.adopt
        return self.keep(lambda: adopt(handler()))

    def attach(self, member: M) -> M:
        if not member.name:
            raise Error(f"a {type(member).__name__} that is no attribute needs a name=")
        if member.is_attached:
            raise Error(f"{member.name!r} is already a member of an aggregate")
        member._home = self
        member._id = handle(member._declare(encode(member.name)))
        self.members.append(member)
        return member


class _Unattached:
    """Stands in for what a member gets only when it is attached."""

    def __get__(self, member: object, kind: type) -> Any:
        if member is None:
            return self
        raise Error(f"this {kind.__name__} is not yet part of an aggregate; declare it in the class or pass "
                    "it to self.add, and let serve or a Bench make the aggregate")


_UNATTACHED: Any = _Unattached()


class Member:
    """Declared in a class, it is a pattern that each aggregate copies. It is named as its attribute."""

    _home: Home = _UNATTACHED
    _id: int = _UNATTACHED

    def __init__(self, name: str | None) -> None:
        self.name = name or ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self._attribute = attribute

    def __set__(self, aggregate: object, value: NoReturn) -> None:
        """Without this, `self.length = 3` would hide a Level, which would then stay at 0 in silence."""
        raise Error(f"self.{self._attribute} is this aggregate's {type(self).__name__}, and cannot be "
                    "assigned; call one of its methods, or give your variable another name")

    @property
    def is_attached(self) -> bool:
        return "_id" in vars(self)

    def _declare(self, name: bytes) -> int:
        """Makes it in the kernel, and gives its handle."""
        raise NotImplementedError


class Handled(Member):
    """A member that decorates the method which handles it."""

    _handler: Callable[..., object] | None = None

    def __call__(self: H, handler: Callable[..., object]) -> H:
        if self._handler is not None or not callable(handler):
            raise TypeError(f"{self.name!r} is an {type(self).__name__}, and no longer a method that can be "
                            "called; put what both need in a plain method")
        self._handler = handler
        return self

    def _bound_handler(self) -> Callable[..., object]:
        if self._handler is None:
            raise Error(f"{self.name!r} has no handler; write @{type(self).__name__}(...) above a method")
        return bind(self._handler, self._home)


def bind(function: Callable[..., object], home: Home) -> Callable[..., object]:
    """A function gets the aggregate as its first argument, unless it is already a bound method."""
    return function if isinstance(function, MethodType) else MethodType(function, home.owner)
