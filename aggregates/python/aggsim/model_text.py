"""Python values as the text of a model file."""
from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from typing import Any, Union

from .errors import ModelError
from .times import as_in_a_model

AnyModel = Union[str, "os.PathLike[str]", Mapping[str, Any]]

_DEEPEST = 50
_MOST_LINES = 1_000_000
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes))


def _quoted(value: object) -> str:
    text = json.dumps(as_in_a_model(value), ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _inside(value: Any) -> str:
    return setting(value) if is_collection(value) else _quoted(value)


def setting(value: Any) -> str:
    """One value, a list or a map, as --set takes it."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_inside(key)}: {_inside(item)}" for key, item in value.items()) + "}"
    if is_collection(value) and not isinstance(value, AbstractSet):
        return "[" + ", ".join(map(_inside, value)) + "]"
    return as_in_a_model(value)


class ModelSource:
    """A model as the engine takes it: a file's `name`, or for a dict the name "-" and a `text`.

    That text has a line for each key and item, so that a line in a message can be turned into a path of keys.
    """

    def __init__(self, model: AnyModel) -> None:
        self.text: str | None = None
        self._lines: list[str] = []
        self._paths: list[str] = []
        if isinstance(model, Mapping):
            self.name = "-"
            self._add_items(model, "", 0)
            self.text = "\n".join(self._lines) + "\n"
        elif isinstance(model, (str, os.PathLike)):
            path = os.fspath(model)
            self.name = f"./{path}" if path[:1] == "-" else path
        else:
            raise TypeError(f"a model is a file's path or a dict, not {type(model).__name__}")

    def _add_items(self, collection: Any, path: str, depth: int) -> None:
        if depth > _DEEPEST:
            raise ModelError(f"{path[:80]}: it is nested more than {_DEEPEST} deep; does it hold itself?")
        if isinstance(collection, Mapping):
            for key, item in collection.items():
                self._add(f"{self._scalar(key, path)}:", item, f"{path}.{key}" if path else str(key), depth)
        else:
            for index, item in enumerate(collection):
                self._add("-", item, f"{path}[{index}]", depth)

    def _add(self, head: str, value: Any, path: str, depth: int) -> None:
        if len(self._lines) >= _MOST_LINES:
            raise ModelError(f"{path}: the model has more than {_MOST_LINES:,} values; use `count`")
        if isinstance(value, AbstractSet):
            raise ModelError(f"{path}: a set has no order; give a list")
        if hasattr(value, "columns"):
            raise ModelError(f"{path}: a frame cannot stand in a model; give a column of it, or a CSV file")
        if getattr(value, "ndim", None) == 0 and is_collection(value):
            value = value[()]  # A NumPy array of no dimensions.
        own = len(self._lines)
        self._lines.append("  " * depth + head)
        self._paths.append(path)
        if is_collection(value):
            self._add_items(value, path, depth + 1)
            if len(self._lines) == own + 1:
                self._lines[own] += " {}" if isinstance(value, Mapping) else " []"
        elif value is not None:
            self._lines[own] += " " + self._scalar(value, path)

    @staticmethod
    def _scalar(value: object, path: str) -> str:
        has_no_text = type(value).__str__ is object.__str__ and type(value).__repr__ is object.__repr__
        if value is None or has_no_text or callable(value) or isinstance(value, (bytes, tuple, frozenset)):
            raise ModelError(f"{path or 'the model'}: a number, a text or a duration is needed here, "
                             f"not {value!r}")
        return _quoted(value)

    def _path_at(self, line: str) -> str:
        return self._paths[min(int(line), len(self._paths)) - 1] if self._paths else "the model"

    def explain(self, message: str) -> str:
        """The message, with a path of keys for each line of a dict's text that it names."""
        if self.text is None:
            return message
        lines = []
        for line in message.split("\n"):
            if found := re.match(r"((?:\s*|warning: ))(?:\S*/)?-(?::(\d+))?: ", line):
                rest = re.sub(r"\bline (\d+)", lambda other: self._path_at(other[1]), line[found.end():])
                line = f"{found[1]}{self._path_at(found[2]) if found[2] else 'the model'}: {rest}"
            lines.append(line)
        return "\n".join(lines)
