"""What all the members of an aggregate share."""
from __future__ import annotations

from typing import Callable, NoReturn, TypeVar

from . import _kernel
from .errors import Error
from .home import Home

M = TypeVar("M", bound="Member")
H = TypeVar("H", bound="Handled")


class Member(_kernel.Member):
    """Declared in a class, it is a pattern that each aggregate copies. It is named as its attribute."""

    _home: Home

    def __init__(self, name: str | None) -> None:
        self.name = name or ""

    def __set_name__(self, owner: type, attribute: str) -> None:
        self._attribute = attribute

    def __set__(self, aggregate: object, value: NoReturn) -> None:
        """Without this, `self.length = 3` would hide a Level, which would then stay at 0 in silence."""
        raise Error(f"self.{self._attribute} is this aggregate's {type(self).__name__}, and cannot be "
                    "assigned; call one of its methods, or give your variable another name")

    def __copy__(self: M) -> M:
        """The copy is part of no aggregate."""
        member = type(self).__new__(type(self))
        vars(member).update(vars(self))
        return member

    def _attach_to(self: M, home: Home) -> M:
        if not self.name:
            raise Error(f"a {type(self).__name__} that is no attribute needs a name=")
        if self.is_attached:
            raise Error(f"{self.name!r} is already a member of an aggregate")
        self._home = home
        self._id = self._declare()
        home.members.append(self)
        return self

    def _declare(self) -> int:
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
        return self._home.bind(self._handler)
