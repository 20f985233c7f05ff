"""Parameters. They have their values from on_setup on."""
from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Generic, NoReturn, TypeVar

from . import _c
from ._c import checked, decode, encode, lib
from .entity import Entity, handle_of
from .errors import Error
from .members import Member
from .times import Duration, Period, as_in_a_model, duration_from_c, period_from_c

T = TypeVar("T")
_REQUIRED: Any = object()


def _text(param: int) -> str:
    text = lib.param_text(param)
    return _c.raise_error() if text is None else decode(text)


def _plain(setting: _c.Setting) -> Any:
    if setting.text is not None:
        return decode(setting.text)
    items = setting.items[:setting.count]
    if setting.is_map:
        return {decode(item.key): _plain(item) for item in items}
    return [_plain(item) for item in items]


def _tree(param: int) -> Any:
    return _plain((lib.param_setting(param) or _c.raise_error()).contents)


# Each type's kind in C, and how to read it for an entity.
_KINDS: dict[type, tuple[int, Callable[[int, int], Any]]] = {
    Duration: (_c.DURATION, lambda param, entity: duration_from_c(lib.param_duration(param, entity))),
    float: (_c.NUMBER, lambda param, entity: _c.number(lib.param_number(param, entity))),
    int: (_c.WHOLE, lambda param, entity: int(_c.number(lib.param_number(param, entity)))),
    bool: (_c.TRUTH, lambda param, entity: _c.number(lib.param_number(param, entity)) != 0),
    str: (_c.TEXT, lambda param, _: _text(param)),
    Path: (_c.PATH, lambda param, _: Path(_text(param))),
    Period: (_c.PERIOD, lambda param, _: period_from_c(lib.param_period(param))),
    list: (_c.SETTING, lambda param, _: [tree] if isinstance(tree := _tree(param), str) else tree),
    dict: (_c.SETTING, lambda param, _: _tree(param)),
}


class Parameter(Member, Generic[T]):
    """`default` is as a model would write it. With None, it may be left out, and then reads as None."""

    _flags = 0

    def __init__(self, kind: type[T], about: str = "", default: Any = _REQUIRED, *,
                 name: str | None = None) -> None:
        super().__init__(name)
        if kind not in _KINDS:
            kinds = ", ".join(one.__name__ for one in _KINDS)
            raise TypeError(f"a parameter is one of {kinds}, not {kind!r}")
        self._kind = kind
        self._code, self._read = _KINDS[kind]
        self._about = about
        self._default = default
        # A default that has no text in a model is kept here, and not in the kernel.
        self._keeps_default = default is None or isinstance(default, (list, dict))

    def _declare(self, name: bytes) -> int:
        has_text = self._default is not _REQUIRED and not self._keeps_default
        kind = self._code | self._flags | (_c.OPTIONAL if self._keeps_default else 0)
        fallback = encode(as_in_a_model(self._default)) if has_text else None
        return int(lib.param(self._home.id, name, kind, encode(self._about), fallback))

    def _evaluate(self, entity: int) -> Any:
        if self._keeps_default and not checked(lib.given(self._id)):
            return self._default and self._default.copy()
        return self._read(self._id, entity)

    def _has_its_shape(self) -> bool:
        """Reports a list where a map is needed, or the other way round."""
        if self._code != _c.SETTING or not checked(lib.given(self._id)):
            return True
        fits = isinstance(self._evaluate(0), self._kind)
        if not fits:
            shape = "a list, such as [a, b]" if self._kind is list else "a map, such as {a: 1}"
            checked(lib.refuse(self._id, encode("takes " + shape)))
        return fits


class Param(Parameter[T]):
    """`self.NAME` gives its value.

    A Duration, float, int or bool is an expression, which each reading evaluates anew, so the model may
    give a distribution. A str, Path or Period is constant, and so is a list or a dict, which holds texts.
    """

    def __get__(self, aggregate: object, owner: type | None = None) -> T:
        value: T = self if aggregate is None else vars(aggregate)[self._attribute]._evaluate(0)
        return value

    def __set__(self, aggregate: object, value: NoReturn) -> None:
        raise Error(f"{self._attribute!r} is a parameter, which only the model sets")


class EntityParam(Parameter[T]):
    """An expression that may also use an entity's attributes and its `age`: `self.service(entity)`."""

    _flags = _c.OF_ENTITY

    def __call__(self, entity: Entity) -> T:
        value: T = self._evaluate(handle_of(entity))
        return value
