"""Runs whole models, through the aggsim command that lies in the same tree."""
from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from typing import Any

from ._tree import TREE
from .errors import ModelError, RunError
from .times import as_in_a_model

_WRONG_MODEL = 2


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes))


def _inside(value: Any) -> str:
    """A value within a list or a map, in the flow style of YAML."""
    import json

    return _setting(value) if _is_collection(value) else json.dumps(as_in_a_model(value), ensure_ascii=False)


def _setting(value: Any) -> str:
    """One value, a list or a map, as a model file would have it."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_inside(key)}: {_inside(item)}" for key, item in value.items()) + "}"
    if _is_collection(value) and not isinstance(value, AbstractSet):
        return "[" + ", ".join(map(_inside, value)) + "]"
    return as_in_a_model(value)


def _words(options: Mapping[str, Any]) -> Iterator[str]:
    for name, value in options.items():
        option = "--" + name.replace("_", "-")
        if value is True:
            yield option
        elif isinstance(value, Mapping):
            yield from (f"{option}={key}={_setting(item)}" for key, item in value.items())
        elif _is_collection(value):
            yield from (f"{option}={as_in_a_model(item)}" for item in value)
        elif value is not None and value is not False:
            yield f"{option}={as_in_a_model(value)}"


def _swept(values: Iterable[object]) -> str:
    return values if isinstance(values, str) else ",".join(map(_setting, values))


def run(model: str | os.PathLike[str], set: Mapping[str, object] | None = None, *,
        sweep: Mapping[str, Iterable[object]] | None = None, **options: object) -> dict[str, Any]:
    """What `aggsim run --json` prints, as plain data: `run("shop.yaml", set={"barbers": 2}, seed=7)`.

    Each further keyword is an option of that command, such as `until="8 h"` or `replications=20`; a list
    or a dict repeats the option. Scripts with no #! line run under this interpreter. Raises ModelError or
    RunError with the command's message.
    """
    # A host has no use for these two, and starts sooner without them.
    import json
    import subprocess

    path = os.fspath(model)
    command = [os.path.join(TREE, "bin", "aggsim"), "run", f"./{path}" if path[:1] == "-" else path, "--json"]
    command += _words({"set": set})
    command += [f"--sweep={name}={_swept(values)}" for name, values in (sweep or {}).items()]
    done = subprocess.run([*command, *_words(options)], stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", errors="replace",
                          env={"AGGSIM_PYTHON": sys.executable, **os.environ})
    message = done.stderr.strip() or f"aggsim exited with status {done.returncode}"
    if done.returncode == _WRONG_MODEL:
        raise ModelError(message)
    if done.returncode != 0:
        raise RunError(message, json.loads(done.stdout) if done.returncode > 0 and done.stdout else None)
    sys.stderr.write(done.stderr)
    results: dict[str, Any] = json.loads(done.stdout)
    return results
