"""Parameters. They have their values from on_setup on."""
from __future__ import annotations

from pathlib import Path
from typing import Any, Generic, NoReturn, TypeVar

from . import _kernel
from .errors import Error
from .members import Member
from .times import Duration, Period, as_in_a_model

T = TypeVar("T")
_REQUIRED: Any = object()
_KINDS: dict[type, int] = {
    Duration: _kernel.DURATION, float: _kernel.NUMBER, int: _kernel.WHOLE, bool: _kernel.TRUTH,
    str: _kernel.TEXT, Path: _kernel.PATH, Period: _kernel.PERIOD, list: _kernel.SETTING,
    dict: _kernel.SETTING,
}


class Parameter(Member, _kernel.Parameter, Generic[T]):
    """`default` is as a model would write it. With None, it may be left out, and then reads as None."""

    def __init__(self, kind: type[T], about: str = "", default: Any = _REQUIRED, *,
                 name: str | None = None) -> None:
        super().__init__(name)
        if kind not in _KINDS:
            kinds = ", ".join(one.__name__ for one in _KINDS)
            raise TypeError(f"a parameter is one of {kinds}, not {kind!r}")
        self._kind: type = kind
        self._about = about
        self._default = default
        # A default that has no text in a model is kept here, and not in the kernel.
        self._keeps_default = default is None or isinstance(default, (list, dict))

    def _declare(self) -> int:
        has_text = self._default is not _REQUIRED and not self._keeps_default
        return self._declare_parameter(self.name, _KINDS[self._kind], self._about,
                                       as_in_a_model(self._default) if has_text else None,
                                       self._keeps_default, isinstance(self, EntityParam))

    def _has_its_shape(self) -> bool:
        """Reports a list where a map is needed, or the other way round."""
        if self._kind not in (list, dict) or not self._given or isinstance(self._evaluate(), self._kind):
            return True
        self._refuse("takes a list, such as [a, b]" if self._kind is list else "takes a map, such as {a: 1}")
        return False

    # The extension calls the methods below.

    def _copy_default(self) -> Any:
        return self._default and self._default.copy()

    def _convert(self, constant: Any) -> Any:
        if self._kind is Period:
            return Period(*constant)
        if self._kind is Path:
            return Path(constant)
        return [constant] if self._kind is list and isinstance(constant, str) else constant


class Param(Parameter[T], _kernel.Param[T]):
    """`self.NAME` gives its value.

    A Duration, float, int or bool is an expression, which each reading evaluates anew, so the model may
    give a distribution. A str, Path or Period is constant, and so is a list or a dict, which holds texts.
    """

    def __set__(self, aggregate: object, value: NoReturn) -> None:
        raise Error(f"{self._attribute!r} is a parameter, which only the model sets")


class EntityParam(Parameter[T], _kernel.EntityParam[T]):
    """An expression that may also use an entity's attributes and its `age`: `self.service(entity)`."""
